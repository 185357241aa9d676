#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

// Joins the changes that several workers made to one row from the same start. Their sum overshoots
// on a frequent row, where all moved the same way; their mean starves a rare one, where each learnt
// something else. So the sum is scaled by (sum of squared lengths) / (squared length of the sum),
// at most 1: that is the mean for equal changes and the sum for orthogonal ones.
class CombinedChange {
 public:
  explicit CombinedChange(size_t cols) : sum_(cols), zeros_(cols) {}

  void add_difference(const float* after, const float* before) {
    squares_ += ops_.add_difference(sum_, after, before);
  }
  void add(const float* change) { add_difference(change, zeros_.data()); }

  // Adds the combined change to `row`, and starts afresh.
  void apply_to(float* row) {
    const float joint = ops_.dot(sum_, sum_.data());
    ops_.add_scaled({row, sum_.size()}, joint > squares_ ? squares_ / joint : 1, sum_.data());
    std::fill(sum_.begin(), sum_.end(), 0);
    squares_ = 0;
  }

 private:
  const VectorOps<float>& ops_ = vector_ops<float>();
  std::vector<float> sum_;
  std::vector<float> zeros_;
  float squares_ = 0;
};

}  // namespace wordkiln
