#pragma once

#include <algorithm>
#include <cmath>

namespace wordkiln::oracle {

// The definition that the lazy updater must equal: one step for one weight.
inline double dense_step(double weight, double gradient, double rate, double l1, double l2) {
  const double moved = weight - rate * gradient;
  return std::copysign(std::max(std::abs(moved) - rate * l1, 0.0), moved) / (1 + rate * l2);
}

}  // namespace wordkiln::oracle
