#include "wordkiln/classifier/predictor.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/weights.h"

namespace wordkiln {
namespace {

// Ties go to the more frequent label.
void keep_best(const LabelScores& scores, size_t k, std::vector<Prediction>& best) {
  best.resize(scores.labels.size());
  for (size_t i = 0; i < best.size(); ++i) best[i] = {scores.labels[i], scores.values[i]};
  const auto is_better = [](Prediction a, Prediction b) {
    return a.probability > b.probability || (a.probability == b.probability && a.id < b.id);
  };
  k = std::min(k, best.size());
  std::partial_sort(best.begin(), best.begin() + static_cast<ptrdiff_t>(k), best.end(), is_better);
  best.resize(k);
}

}  // namespace

Classifier::Classifier(const Model& model)
    : labels_(model.labels),
      prior_(model.tensor(kLabelPrior).list<float>()),
      calibration_(model),
      features_(model),
      scorer_(make_label_scorer(model)) {
  if (prior_.size() != labels_.size() || labels_.empty()) {
    throw Error("the model has {} labels and a prior for {}; the file is damaged", labels_.size(),
                prior_.size());
  }
}

Classifier::Classifier(const Classifier& other)
    : labels_(other.labels_),
      prior_(other.prior_),
      calibration_(other.calibration_),
      features_(other.features_),
      scorer_(other.scorer_->clone()) {}

std::unique_ptr<Predictor> Classifier::clone() const { return std::make_unique<Classifier>(*this); }

void Classifier::predict(const Record& record, size_t k, float threshold,
                         std::vector<Prediction>& best) {
  const IdGroups& vector = features_.vector_of(record);
  if (const bool only_bias = vector.ids.size() == 1; only_bias) {
    scores_.values.assign(prior_.begin(), prior_.end());
    scores_.labels.resize(prior_.size());
    std::iota(scores_.labels.begin(), scores_.labels.end(), 0);
    keep_best(scores_, k, best);
  } else if (calibration_.exclusive()) {
    scorer_->score(vector, k, scores_);
    calibration_.to_probabilities(scores_.values);
    keep_best(scores_, k, best);
  } else {  // only the best need a probability
    scorer_->score(vector, k, scores_);
    keep_best(scores_, k, best);
    scores_.values.resize(best.size());
    for (size_t i = 0; i < best.size(); ++i) scores_.values[i] = best[i].probability;
    calibration_.to_probabilities(scores_.values);
    for (size_t i = 0; i < best.size(); ++i) best[i].probability = scores_.values[i];
  }
  std::erase_if(best, [=](Prediction prediction) { return prediction.probability < threshold; });
}

std::vector<FeatureWeight> Classifier::explain(const Record& record, uint32_t id, size_t count) {
  const auto weight_of = [&](uint32_t feature) { return scorer_->weight(feature, id); };
  return heaviest(features_.contributions(record, weight_of), count);
}

std::span<const float> Classifier::embed(const Record& record) {
  IdGroups& vector = features_.vector_of(record);
  vector.values.back() = 0;  // the bias, which is the same for every record
  return scorer_->embed(vector);
}

}  // namespace wordkiln
