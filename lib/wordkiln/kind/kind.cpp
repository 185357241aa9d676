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

}  // namespace wordkiln
