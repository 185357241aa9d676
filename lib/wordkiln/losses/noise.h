#pragma once

#include <algorithm>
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

  // Draws from one column after another, and so without cache misses. From a random start each
  // sample has the right distribution, but they are not independent: they repeat less often.
  class Sweep {
   public:
    Sweep(const Noise& noise, Random& random)
        : noise_(&noise), random_(random.next()), at_(random.below(noise.columns_.size())) {}

    void draw(std::span<uint32_t> samples) {
      const std::span<const Column> columns = noise_->columns_;
      for (uint32_t& sample : samples) {
        sample = pick(columns[at_], random_);
        if (++at_ == columns.size()) at_ = 0;
      }
      __builtin_prefetch(&columns[std::min(at_ + samples.size() / 2, columns.size() - 1)]);
      __builtin_prefetch(&columns[std::min(at_ + samples.size(), columns.size() - 1)]);
    }

   private:
    const Noise* noise_;
    Random random_;
    size_t at_;
  };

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
