#pragma once

#include <cstdint>
#include <utility>

namespace wordkiln {

// SplitMix64. Unlike the standard distributions, it gives the same numbers on every platform.
class Random {
 public:
  // Each `stream` of a seed is independent of the others.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  static constexpr uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
  }

  uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15); }
  uint64_t below(uint64_t bound) { return (static_cast<__uint128_t>(next()) * bound) >> 64; }
  // In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  // In [-radius, radius].
  float symmetric(float radius) { return static_cast<float>(2 * uniform() - 1) * radius; }

  template <class Items>
  void shuffle(Items& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace wordkiln
