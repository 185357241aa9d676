#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>

namespace wordkiln {

// What stands for infinity in a logit, so that sums and products of it stay numbers.
template <std::floating_point T>
inline constexpr T kHuge = static_cast<T>(1e20);

template <std::floating_point T>
T sigmoid(T z) {
  const T small = std::exp(-std::abs(z));
  return (z >= 0 ? 1 : small) / (1 + small);
}

// ln(1 + e^z), without overflow. It is -ln sigmoid(-z).
template <std::floating_point T>
T softplus(T z) {
  return std::max(z, T{0}) + std::log1p(std::exp(-std::abs(z)));
}

// softplus(z) - target * z, in a form that cancels nothing when the target is 0 or 1.
template <std::floating_point T>
T logistic_loss(T z, T target) {
  if (target == 0) return softplus(z);
  if (target == 1) return softplus(-z);
  return target * softplus(-z) + (1 - target) * softplus(z);
}

// Moves `weight` towards 0 by `threshold`, and stops there.
template <std::floating_point T>
T soft(T weight, T threshold) {
  return std::copysign(std::max(std::abs(weight) - threshold, T{0}), weight);
}

// Makes an infinity finite and leaves all else, NaN too, alone.
template <std::floating_point T>
T tame(T value) {
  return std::isinf(value) ? std::copysign(kHuge<T>, value) : value;
}

}  // namespace wordkiln
