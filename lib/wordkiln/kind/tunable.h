#pragma once

#include <string_view>
#include <vector>

#include <cstddef>

namespace wordkiln {

// An option that `tune` may change.
struct Tunable {
  std::string_view key;
  size_t weight = 0;  // how often it is moved, relative to the others; at 0 it is only reset
  // A number moves by powers of `factor` between `min` and `max`. Any other option takes one of
  // `choices`.
  double factor = 0;
  double min = 0;
  double max = 0;
  bool zero_below_min = false;
  std::vector<std::string_view> choices;
  bool fixed_by_init = false;  // it shapes the tables
};

}  // namespace wordkiln
