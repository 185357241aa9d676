#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "wordkiln/base/memory.h"
#include "wordkiln/io/spill_array.h"

namespace wordkiln {

// Lists of numbers, one after another, that move to a temporary file when they grow large.
class SpilledLists {
 public:
  explicit SpilledLists(const std::string& temp_dir)
      : items_(temp_dir, kItemMemory), ends_(temp_dir, kItemMemory / 4) {}

  size_t size() const { return ends_.size(); }
  std::span<const uint32_t> operator[](size_t index) const {
    const uint64_t begin = index == 0 ? 0 : ends_.items()[index - 1];
    return items_.items().subspan(begin, ends_.items()[index] - begin);
  }
  void push_back(std::span<const uint32_t> list) {
    items_.append(list);
    ends_.push_back(items_.size());
  }

  void prefetch_place(size_t index) const { __builtin_prefetch(&ends_.items()[index]); }
  // Only the start: the CPU follows a longer list by itself.
  void prefetch(size_t index) const {
    const auto bytes = std::as_bytes((*this)[index]);
    for (size_t at = 0; at < std::min(bytes.size() + kCacheLine, 4 * kCacheLine);
         at += kCacheLine) {
      __builtin_prefetch(bytes.data() + at);
    }
  }

 private:
  static constexpr size_t kItemMemory = 32 * kMebibyte;

  SpillArray<uint32_t> items_;
  SpillArray<uint64_t> ends_;
};

}  // namespace wordkiln
