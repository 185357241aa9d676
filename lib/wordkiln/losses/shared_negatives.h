#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/losses/loss.h"
#include "wordkiln/losses/negative_sampling.h"

namespace wordkiln {

// The negatives' half of negative sampling, for samples that a whole block shares. Below,
// targets[i] is how many targets example i has, times their weight.
class SharedNegatives {
 public:
  explicit SharedNegatives(const NegativeSampling& settings) : settings_(settings) {}

  void start(Random& random);
  void draw(Block& block);

  // Turns the samples' `scores` into -rate * the loss's derivatives. `rows` are their rows.
  void to_changes(const LossStep& step, std::span<const float> targets, MatrixView<float> scores,
                  std::span<float* const> rows);

  // Few samples push an example along their mean, which is off by chance. Giving that error back
  // leaves the expected step as it was and removes about half of its variance. It is given in
  // proportion to `pull`, the sum of the targets' changes, which the push comes to balance but
  // which no sample affects.
  void add_control_variate(const LossStep& step, std::span<const float> targets, float pull);

 private:
  void measure_error(std::span<float* const> rows, size_t cols);

  NegativeSampling settings_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  std::optional<Noise::Sweep> draws_;
  std::vector<uint32_t> recent_;  // the samples of the last few blocks
  size_t drawn_ = 0;
  std::vector<float> weights_;
  // How far this block's mean sample lies from the mean of the noise, and that mean as the chunk's
  // earlier blocks estimate it.
  Matrix<float> error_;
  std::vector<float> mean_;
  float blocks_ = 0;
};

}  // namespace wordkiln
