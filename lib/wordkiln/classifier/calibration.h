#pragma once

#include <array>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"

namespace wordkiln {

// A hinge score estimates 2p - 1. This is ln p, with the corner at p = 0 rounded off.
float hinge_log_probability(float score, float sharpness = 10);

// Raw scores of records that a model has not seen: for each, those of its true labels and a sample
// of the others.
struct HeldOutScores {
  struct Entry {
    float score;
    float truth;       // the label's share, from 0 to 1
    float labels = 1;  // how many it stands for
  };

  std::vector<size_t> offsets{0};
  std::vector<Entry> entries;
  std::vector<float> weights;  // for each record

  size_t size() const { return weights.size(); }
  std::span<const Entry> operator[](size_t record) const {
    return std::span(entries).subspan(offsets[record], offsets[record + 1] - offsets[record]);
  }
};

// Turns a head's raw scores into probabilities. With p as a score's probability at face value, a
// label's logit is a ln p - b ln(1 - p) + c ln(p / the record's best p) + d. Independent labels
// each get its sigmoid. That is beta calibration plus the third term, which is there because a weak
// score is right more often when it has no rival. Exclusive labels get a softmax, in which only the
// temperature `a` is fitted.
class Calibration {
 public:
  // Takes the scores at face value. `options` must have their loss chosen.
  Calibration(const Options& options, bool single_label_data);
  explicit Calibration(const Model& model);
  void store(Model& model) const;

  // Minimises the log loss, and stays near face value when there are few records.
  void fit(const HeldOutScores& held_out);

  bool exclusive() const { return exclusive_; }
  // Keeps their order. The record's best score must be there, and all if labels are exclusive.
  void to_probabilities(std::span<float> scores) const;

 private:
  // What a raw score is.
  enum class Scale { log_probability, log_odds, hinge };
  static constexpr size_t kTerms = 4;
  using Terms = std::array<float, kTerms>;
  static constexpr Terms kFaceValue = {1, 1, 0, 0};
  struct Derivatives;

  float log_probability(float score) const;
  // What a, b, c and d are multiplied by. `log_best` is that of the record's best score.
  Terms terms_of(float score, float log_best) const;
  float logit_of(const Terms& terms) const;
  Derivatives measure(const HeldOutScores& held_out, std::span<const Terms> terms) const;

  Scale scale_;
  bool exclusive_;
  Terms factors_ = kFaceValue;
};

}  // namespace wordkiln
