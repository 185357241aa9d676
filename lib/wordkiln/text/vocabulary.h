#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "wordkiln/base/export.h"

namespace wordkiln {

// Distinct byte strings (words, labels or features), numbered from 0, each with a count.
class WORDKILN_EXPORT Vocabulary {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  size_t size() const { return counts_.size(); }
  bool empty() const { return counts_.empty(); }
  std::string_view operator[](size_t id) const {
    return std::string_view(bytes_).substr(starts_[id], starts_[id + 1] - starts_[id]);
  }
  std::span<const uint64_t> counts() const { return counts_; }

  // The id of `word`, or kAbsent.
  uint32_t find(std::string_view word) const;
  // Adds `count` to `word`, which takes the next id if it is new. Returns its id.
  uint32_t add(std::string_view word, uint64_t count = 1);

 private:
  struct Slot {
    uint32_t hash = 0;
    uint32_t id = kAbsent;
  };
  size_t slot_of(std::string_view word, uint32_t hash) const;
  void grow();

  std::string bytes_;
  std::vector<uint64_t> starts_{0};
  std::vector<uint64_t> counts_;
  std::vector<Slot> slots_{16};  // open addressing; a power of two, at most half full
};

}  // namespace wordkiln
