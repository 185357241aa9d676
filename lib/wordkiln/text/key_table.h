#pragma once

#include <utility>
#include <vector>

#include "wordkiln/text/feature_keys.h"

namespace wordkiln {

// A hash table by open addressing. The keys are well mixed already.
template <class Value>
class KeyTable {
 public:
  struct Entry {
    FeatureKey key = 0;
    Value value{};
  };

  size_t size() const { return size_; }

  const Value* find(FeatureKey key) const {
    const Entry& entry = slots_[slot_of(key)];
    return entry.key == 0 ? nullptr : &entry.value;
  }
  void prefetch(FeatureKey key) const { __builtin_prefetch(&slots_[home_of(key)]); }

  // Adds the key if it is new.
  Value& operator[](FeatureKey key) {
    if (2 * size_ >= slots_.size()) reserve(2 * size_);
    Entry& entry = slots_[slot_of(key)];
    size_ += std::exchange(entry.key, key) == 0 ? 1 : 0;
    return entry.value;
  }

  void reserve(size_t count) {
    size_t slots = slots_.size();
    while (slots < 2 * count) slots *= 2;
    if (slots == slots_.size()) return;
    for (const Entry& entry : std::exchange(slots_, std::vector<Entry>(slots))) {
      if (entry.key != 0) slots_[slot_of(entry.key)] = entry;
    }
  }

  // Works in place, as it is needed when memory is short.
  template <class Drop>
  void erase_if(const Drop& drop) {
    size_t gap = 0;  // no run of probes crosses an empty slot, so begin after one
    while (slots_[gap].key != 0) ++gap;
    for (size_t step = 1; step < slots_.size(); ++step) {
      const Entry entry = std::exchange(slots_[(gap + step) & (slots_.size() - 1)], Entry{});
      if (entry.key == 0) continue;
      if (drop(entry.value)) {
        --size_;
      } else {
        slots_[slot_of(entry.key)] = entry;
      }
    }
  }

  // Gives up the table for a list of its entries.
  std::vector<Entry> entries() && {
    std::erase_if(slots_, [](const Entry& entry) { return entry.key == 0; });
    return std::move(slots_);
  }

 private:
  size_t home_of(FeatureKey key) const { return (key >> 1) & (slots_.size() - 1); }
  size_t slot_of(FeatureKey key) const {
    size_t slot = home_of(key);
    while (slots_[slot].key != key && slots_[slot].key != 0)
      slot = (slot + 1) & (slots_.size() - 1);
    return slot;
  }

  std::vector<Entry> slots_ = std::vector<Entry>(16);
  size_t size_ = 0;
};

}  // namespace wordkiln
