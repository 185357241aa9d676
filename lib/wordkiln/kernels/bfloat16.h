#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace wordkiln {

// The top half of a float.
struct BFloat16 {
  uint16_t bits = 0;

  // Rounds to nearest, ties to even. A NaN stays one even if only its low bits are set.
  static BFloat16 narrow(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t top = wide >> 16;
    if (std::isnan(value)) return {static_cast<uint16_t>(top | 0x40)};
    return {static_cast<uint16_t>((wide + 0x7FFF + (top & 1)) >> 16)};
  }
  float widen() const { return std::bit_cast<float>(uint32_t{bits} << 16); }

  bool operator==(const BFloat16&) const = default;
};

}  // namespace wordkiln
