#include "wordkiln/model/predictor.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/options/values.h"

namespace wordkiln {

std::vector<FeatureWeight> Predictor::explain(const Record& /*record*/, uint32_t /*id*/,
                                              size_t /*count*/) {
  throw UsageError("this kind of model cannot explain its predictions; leave out $explain");
}

double Predictor::estimate(const Record& /*record*/) {
  throw UsageError("only a regressor estimates scores; train one with $model regressor");
}

void Predictor::score(const Record& record, std::span<const uint32_t> ids,
                      std::vector<Prediction>& scores) {
  predict(record, classes().size(), 0, scores);
  const size_t ranked = scores.size();
  for (const uint32_t id : ids) {
    size_t rank = 0;
    while (rank < ranked && scores[rank].id != id) ++rank;
    scores.push_back({id, rank < ranked ? scores[rank].probability : 0});
  }
  scores.erase(scores.begin(), scores.begin() + static_cast<ptrdiff_t>(ranked));
}

std::vector<FeatureWeight> heaviest(std::vector<FeatureWeight> features, size_t count) {
  std::erase_if(features, [](const FeatureWeight& feature) { return !(feature.weight > 0); });
  std::stable_sort(
      features.begin(), features.end(),
      [](const FeatureWeight& a, const FeatureWeight& b) { return a.weight > b.weight; });
  features.resize(std::min(count, features.size()));
  return features;
}

uint32_t find_class(const Vocabulary& classes, std::string_view name) {
  if (classes.find(name) == Vocabulary::kAbsent && name.starts_with(kLabelPrefix)) {
    name.remove_prefix(kLabelPrefix.size());
  }
  if (const uint32_t id = classes.find(name); id != Vocabulary::kAbsent) return id;
  if (classes.find(name.substr(0, name.find(','))) != Vocabulary::kAbsent)
    throw UsageError("the model has no label {}; give the option once for each label", quote(name));
  constexpr size_t kListed = 8;
  std::vector<std::string_view> names;
  for (size_t id = 0; id < classes.size(); ++id) names.push_back(classes[id]);
  throw UsageError(
      "the model has no label {}{}; it has {}{}", quote(name), did_you_mean(name, names),
      printable(join_names(std::span(names).first(std::min(kListed, names.size())))),
      names.size() > kListed ? fmt::format(" and {} more", names.size() - kListed) : "");
}

void Predictor::answer(const Record& record, const Question& question,
                       std::vector<Prediction>& answers) {
  if (question.classes.empty()) {
    return predict(record, std::min(question.k, classes().size()), question.threshold, answers);
  }
  for (const uint32_t id : question.classes) {
    if (id >= classes().size()) throw UsageError("the model has no class number {}", id);
  }
  score(record, question.classes, answers);
  std::erase_if(answers, [&](Prediction p) { return p.probability < question.threshold; });
}

}  // namespace wordkiln
