#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wordkiln/classifier/calibration.h"
#include "wordkiln/classifier/label_scorer.h"
#include "wordkiln/classifier/record_features.h"
#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Answers with a classifier that has tf-idf features.
class Classifier final : public Predictor {
 public:
  // Throws Error if the model's parts do not fit each other.
  explicit Classifier(const Model& model);
  Classifier(const Classifier& other);

  std::unique_ptr<Predictor> clone() const override;
  const Vocabulary& classes() const override { return labels_; }
  void predict(const Record& record, size_t k, float threshold,
               std::vector<Prediction>& best) override;
  std::vector<FeatureWeight> explain(const Record& record, uint32_t id, size_t count) override;

  // The record's hidden vector, which is zero if it has no known feature. It lasts until the next
  // call.
  std::span<const float> embed(const Record& record);

 private:
  const Vocabulary& labels_;
  std::span<const float> prior_;
  Calibration calibration_;
  RecordFeatures features_;
  std::unique_ptr<LabelScorer> scorer_;
  LabelScores scores_;
};

}  // namespace wordkiln
