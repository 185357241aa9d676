#pragma once

#include <cstdint>
#include <span>

namespace wordkiln {

// A table may have a rate for each row, by which its gradient steps are multiplied. Decay keeps the
// run's own rate, so it stays lazy and exact. An empty list stands for rates of 1.

// out[k] = rates[ids[k]]. If `rates` is empty, `out` is left as it is.
inline void gather_rates(std::span<const float> rates, std::span<const uint32_t> ids, float* out) {
  if (rates.empty()) return;
  for (const uint32_t id : ids) *out++ = rates[id];
}

inline void prefetch_rates(std::span<const float> rates, std::span<const uint32_t> ids) {
  if (rates.empty()) return;
  for (const uint32_t id : ids) __builtin_prefetch(&rates[id]);
}

}  // namespace wordkiln
