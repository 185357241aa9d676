#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/random.h"

namespace wordkiln {

// Draws negative classes in proportion to count^exponent, in constant time (Walker's alias
// method). A class with count 0 is never drawn.
class Noise {
 public:
  Noise(std::span<const uint64_t> counts, double exponent);

  std::span<const double> probabilities() const { return probabilities_; }

  uint32_t draw(Random& random) const {
    const uint64_t bits = random.next();
    const auto scaled = static_cast<__uint128_t>(bits) * columns_.size();
    const auto id = static_cast<uint32_t>(scaled >> 64);
    const Column column = columns_[id];
    return static_cast<uint32_t>(scaled >> 32) < column.own_share ? id : column.alias;
  }

 private:
  struct Column {
    uint32_t own_share;  // of 2^32
    uint32_t alias;
  };
  std::vector<double> probabilities_;
  std::vector<Column> columns_;
};

}  // namespace wordkiln
