#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "wordkiln/base/random.h"

namespace wordkiln {

// A shuffle of the numbers below `size` that takes no memory, so each thread can walk its own part
// of it. It is a Feistel network over the next power of four, applied until the result is in range.
class Permutation {
 public:
  Permutation() = default;
  Permutation(uint64_t size, Random random)
      : size_(size), half_bits_((std::bit_width(size) + 1) / 2) {
    for (uint64_t& key : keys_) key = random.next();
  }

  uint64_t operator[](uint64_t index) const {
    const uint64_t mask = (uint64_t{1} << half_bits_) - 1;
    do {
      uint64_t left = index >> half_bits_;
      uint64_t right = index & mask;
      for (const uint64_t key : keys_)
        left = std::exchange(right, left ^ (Random::mix(right + key) & mask));
      index = left << half_bits_ | right;
    } while (index >= size_);
    return index;
  }

 private:
  uint64_t size_ = 0;
  uint64_t half_bits_ = 0;
  std::array<uint64_t, 4> keys_{};
};

}  // namespace wordkiln
