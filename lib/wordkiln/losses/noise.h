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
    return pick(columns_[random.below(columns_.size())], random);
  }

  // Fills `samples` from neighbouring columns, which costs one cache miss and not one a sample.
  // Each has the right distribution, but they are not independent: they repeat less often.
  void draw_run(std::span<uint32_t> samples, Random& shared_random) const {
    Random random(shared_random.next());  // a local one stays in a register
    size_t at = random.below(columns_.size());
    for (uint32_t& sample : samples) {
      sample = pick(columns_[at], random);
      if (++at == columns_.size()) at = 0;
    }
  }

 private:
  struct Column {
    uint32_t own_share;  // of 2^32
    uint32_t own;
    uint32_t alias;
  };

  static uint32_t pick(const Column& column, Random& random) {
    // A mask, because a branch here could not be predicted.
    const uint32_t own = -static_cast<uint32_t>((random.next() >> 32) < column.own_share);
    return (column.own & own) | (column.alias & ~own);
  }

  std::vector<double> probabilities_;
  std::vector<Column> columns_;  // shuffled
};

}  // namespace wordkiln
