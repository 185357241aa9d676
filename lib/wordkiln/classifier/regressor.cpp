#include "wordkiln/classifier/regressor.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/record_features.h"
#include "wordkiln/classifier/score_curve.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/model/weight_table.h"

namespace wordkiln {
namespace {

std::vector<float> weights_of(const Model& model) {
  const WeightTable table(model, kInputTable);
  if (table.cols() != 1 || table.rows() != model.tensor(kFeatureScales).list<float>().size())
    throw Error("the model's weights do not fit its features; the file is damaged");
  std::vector<float> weights(table.rows());
  for (size_t id = 0; id < weights.size(); ++id) table.copy_row(id, &weights[id]);
  return weights;
}

class Regressor final : public Predictor {
 public:
  explicit Regressor(const Model& model)
      : labels_(model.labels),
        weights_(std::make_shared<const std::vector<float>>(weights_of(model))),
        curve_(model),
        features_(model) {}

  std::unique_ptr<Predictor> clone() const override { return std::make_unique<Regressor>(*this); }
  const Vocabulary& classes() const override { return labels_; }
  bool is_regressor() const override { return true; }

  void predict(const Record& /*record*/, size_t /*k*/, float /*threshold*/,
               std::vector<Prediction>& /*best*/) override {
    throw UsageError("a regressor has no labels to rank; it estimates one score for each text");
  }

  double estimate(const Record& record) override {
    const IdGroups& vector = features_.vector_of(record);
    const float* weights = weights_->data();
    float sum = 0;
    for (size_t e = 0; e < vector.ids.size(); ++e) sum += vector.values[e] * weights[vector.ids[e]];
    return curve_(sum);
  }

  std::vector<FeatureWeight> explain(const Record& record, uint32_t /*id*/, size_t count) override {
    const auto slope = static_cast<float>(curve_.slope());
    std::vector<FeatureWeight> parts =
        features_.contributions(record, [&](uint32_t id) { return slope * (*weights_)[id]; });
    std::erase_if(parts, [](const FeatureWeight& part) { return !(std::abs(part.weight) > 0); });
    std::stable_sort(parts.begin(), parts.end(),
                     [](const FeatureWeight& a, const FeatureWeight& b) {
                       return std::abs(a.weight) > std::abs(b.weight);
                     });
    parts.resize(std::min(count, parts.size()));
    return parts;
  }

 private:
  const Vocabulary& labels_;  // of which there are none
  std::shared_ptr<const std::vector<float>> weights_;
  ScoreCurve curve_;
  RecordFeatures features_;
};

}  // namespace

std::unique_ptr<Predictor> open_regressor(const Model& model) {
  return std::make_unique<Regressor>(model);
}

}  // namespace wordkiln
