#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

// An epoch is a fresh shuffle of all visits to records, cut into chunks.
namespace wordkiln {

// Enough records to settle the weights that most of them share: see Plan::serial_steps.
inline constexpr uint64_t kSerialVisits = 8192;
// Deterministic rounds need many.
inline constexpr size_t kChunksPerEpoch = 128;

inline size_t visits_per_chunk(size_t visits) {
  constexpr size_t kLargestChunk = 1024;
  return std::clamp<size_t>(visits / kChunksPerEpoch, 1, kLargestChunk);
}

inline std::vector<uint64_t> chunk_sizes(size_t visits) {
  const size_t chunk = visits_per_chunk(visits);
  std::vector<uint64_t> sizes(visits / chunk, chunk);
  if (visits % chunk > 0) sizes.push_back(visits % chunk);
  return sizes;
}

}  // namespace wordkiln
