#pragma once

#include <array>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"

namespace wordkiln {

// Raw scores of records that a model has not seen: for each, those of its true labels and a sample
// of the others.
struct HeldOutScores {
  struct Entry {
    float score;
    bool is_true;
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
// label's logit is a ln p - b ln(1 - p) + c. Independent labels each get its sigmoid, which is beta
// calibration. Exclusive ones get a softmax, in which only the temperature `a` is fitted.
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
  using Triple = std::array<float, 3>;
  struct Derivatives;

  // What a, b and c are multiplied by.
  Triple terms_of(float score) const;
  float logit_of(const Triple& terms) const;
  Derivatives measure(const HeldOutScores& held_out, std::span<const Triple> terms) const;

  Scale scale_;
  bool exclusive_;
  Triple factors_ = {1, 1, 0};
};

// Whether the model's probabilities sum to 1 over its labels. It may be any kind of classifier.
bool has_exclusive_labels(const Model& model);

}  // namespace wordkiln
