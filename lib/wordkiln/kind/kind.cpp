#include "wordkiln/kind/kind.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/vectors/static_embedder.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

bool Kind::takes(const Option& option) const {
  return option.scope == Scope::every_kind ||
         std::count(traits_.keys.begin(), traits_.keys.end(), option.key) > 0;
}

std::unique_ptr<Predictor> Kind::predictor(const Model& /*model*/) const {
  throw UsageError(
      "a {} model holds word vectors and predicts nothing; use `neighbors` or `vectors`, or train "
      "with $model classifier",
      name());
}

Embedder Kind::embedder(const Model& model) const {
  if (Embedder own = static_embedder(model)) return own;
  const auto vectors = std::make_shared<const WordVectors>(model);
  return [vectors, vector = std::vector<float>(vectors->dim())](const Record& record) mutable {
    vectors->sentence_vector(record, vector);
    return std::span<const float>(vector);
  };
}

Validator make_validator(const Kind& kind, std::span<const Source> sources,
                         const Context& context) {
  if (sources.empty()) return {};
  return [files = load_test_files(sources, kind.traits().task, {.validates = true}, context)](
             const Model& model, const Context& scoring) {
    std::vector<Score> scores;
    for (const TestFile& file : files) {
      for (Score& score : scores_of(file.evaluate(model, scoring)))
        scores.push_back(std::move(score));
    }
    return scores;
  };
}

}  // namespace wordkiln
