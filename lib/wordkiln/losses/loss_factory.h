#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/losses/squared_error.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

struct LossSettings {
  LossKind kind;
  BinaryLoss binary_loss = BinaryLoss::logistic;  // under one_vs_all
  double noise_exponent = 0;
  size_t negatives = 0;  // that each target is set against, under negative_sampling
  size_t samples = 0;    // that a block draws and shares
  IdGroups paths;        // under hsigmoid
  SquaredError squared_error;

  // Only word vectors use the rest.
  std::vector<float> rates;  // of each output row; see optim/row_rates.h
  float score_offset = 0;    // under negative_sampling
  bool reuses_samples = false;
  BlockLayout layout = BlockLayout::targets;
  size_t radius = 0;      // by_window
  size_t top_levels = 0;  // by_target
};

// The one place where a LossKind becomes a Loss. It holds what the workers' losses share, so it
// must outlive them.
class LossFactory {
 public:
  // `counts` has an entry for each class.
  LossFactory(LossSettings settings, std::span<const uint64_t> counts);

  size_t output_rows() const {
    return settings_.kind == LossKind::hsigmoid ? classes_ - 1 : classes_;
  }
  // Without an output table, the hidden values are the scores: only softmax, one_vs_all and
  // squared_error can do that.
  std::unique_ptr<Loss> make(RowAccess* output) const;

 private:
  LossSettings settings_;
  size_t classes_;
  std::optional<Noise> noise_;
  std::optional<Candidates> candidates_;
};

}  // namespace wordkiln
