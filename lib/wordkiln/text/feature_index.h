#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/text/feature_keys.h"

namespace wordkiln {

// Finds a feature's id by its key. Each process that opens a model builds its own, so it is small:
// a slot is one word, with the id in place of the key's lowest bits. With a million features, two
// keys that meet in the table are taken for each other once in 2^41 times.
class FeatureIndex {
 public:
  explicit FeatureIndex(size_t features)
      : id_mask_(std::bit_ceil(features + 1) - 1),
        slots_(1 + std::max(features * 5 / 3, std::min(4 * features, kRoomySlots))) {}

  // Features that are added first are found soonest.
  void add(FeatureKey key, uint32_t id) { slots_[slot_of(key)] = (key & ~id_mask_) | (id + 1); }

  // Vocabulary::kAbsent if there is none.
  uint32_t find(FeatureKey key) const {
    static_assert(Vocabulary::kAbsent == uint32_t{0} - 1);  // which an empty slot gives
    return static_cast<uint32_t>(slots_[slot_of(key)] & id_mask_) - 1;
  }
  void prefetch(FeatureKey key) const { __builtin_prefetch(&slots_[home_of(key)]); }

 private:
  // Up to this size, short probes are worth more than memory.
  static constexpr size_t kRoomySlots = size_t{1} << 20;

  // The product brings in the bits that a slot leaves out.
  size_t home_of(FeatureKey key) const {
    return (key * 0x9E3779B97F4A7C15 >> 32) * slots_.size() >> 32;
  }
  size_t slot_of(FeatureKey key) const {
    size_t slot = home_of(key);
    while ((slots_[slot] ^ key) > id_mask_ && slots_[slot] != 0)
      slot = slot + 1 == slots_.size() ? 0 : slot + 1;
    return slot;
  }

  uint64_t id_mask_;
  std::vector<uint64_t> slots_;  // 0 if empty
};

}  // namespace wordkiln
