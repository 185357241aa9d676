#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wordkiln/losses/loss.h"

namespace wordkiln {

struct SquaredError {
  // A target is (its value - mean) / deviation.
  float mean = 0;
  float deviation = 1;
  // Each hidden value is an estimate of its own, which learns at this multiple of the rate.
  std::vector<float> column_rates{1};
  std::span<const float> input_rates;  // those of the encoder's rows
};

// Half the squared error of an encoder that is a weighted sum of rows. Its step is implicit: the
// gradient is taken where the step ends, so that no rate can overshoot. `settings` must outlive it.
std::unique_ptr<Loss> make_squared_error(const SquaredError& settings);

}  // namespace wordkiln
