#pragma once

#include <span>
#include <vector>

#include "wordkiln/model/model.h"

namespace wordkiln {

// Raw scores of records that a model has not seen: for each, those of its true labels and of the
// likeliest others.
struct HeldOutScores {
  std::vector<size_t> offsets{0};
  std::vector<float> scores;
  std::vector<bool> truths;    // for each score
  std::vector<float> weights;  // for each record

  size_t size() const { return weights.size(); }
};

// Turns a head's raw scores into probabilities. Exclusive labels get a softmax of `slope` times
// their log probabilities; independent ones each get sigmoid(slope * log odds + offset).
class Calibration {
 public:
  // Takes the scores at face value. `options` must have their loss chosen.
  Calibration(const Options& options, bool single_label_data);
  explicit Calibration(const Model& model);
  void store(Model& model) const;

  // Minimises the log loss, and stays near face value when there are few records.
  void fit(const HeldOutScores& held_out);

  bool exclusive() const { return exclusive_; }
  // Keeps their order. Exclusive labels must all be there.
  void to_probabilities(std::span<float> scores) const;

 private:
  // What a raw score is.
  enum class Scale { log_probability, log_odds, hinge };
  struct Derivatives;

  float face_value(float score) const;
  Derivatives measure(const HeldOutScores& held_out, std::span<const float> values) const;

  Scale scale_;
  bool exclusive_;
  float slope_ = 1;
  float offset_ = 0;
};

// Whether the model's probabilities sum to 1 over its labels. It may be any kind of classifier.
bool has_exclusive_labels(const Model& model);

}  // namespace wordkiln
