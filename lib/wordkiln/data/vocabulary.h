#pragma once

#include <cstdint>
#include <memory>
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

  // Entries that stay where they are, such as in a mapped file that processes share.
  struct Stored {
    std::string_view bytes;
    std::span<const uint64_t> starts;  // of each entry in `bytes`, and of one more
    std::span<const uint64_t> counts;
    size_t gap = 0;  // from the end of an entry to the next start
    std::shared_ptr<const void> owner;
  };

  Vocabulary() = default;
  // Throws Error if an entry is there twice.
  explicit Vocabulary(Stored entries);

  size_t size() const { return counts().size(); }
  bool empty() const { return counts().empty(); }
  std::string_view operator[](size_t id) const {
    const uint64_t* start = (stored_.owner ? stored_.starts.data() : starts_.data()) + id;
    const std::string_view bytes = stored_.owner ? stored_.bytes : bytes_;
    return bytes.substr(start[0], start[1] - start[0] - stored_.gap);
  }
  std::span<const uint64_t> counts() const { return stored_.owner ? stored_.counts : counts_; }

  // The id of `word`, or kAbsent.
  uint32_t find(std::string_view word) const;
  // Adds `count` to `word`, which takes the next id if it is new. Returns its id.
  uint32_t add(std::string_view word, uint64_t count = 1);

 private:
  uint32_t id_mask() const { return static_cast<uint32_t>(slots_.size() - 1); }
  uint32_t slot_for(uint32_t id, uint64_t hash) const;
  size_t place_of(std::string_view word, uint64_t hash) const;
  void build_index();
  void copy_stored();

  Stored stored_;  // if it has an owner, the next three are not used
  std::string bytes_;
  std::vector<uint64_t> starts_{0};
  std::vector<uint64_t> counts_;
  // Open addressing; a power of two, at most three quarters full. A slot's low bits are its id plus
  // one, or 0 if it is free, and the bits that are left over come from the entry's hash.
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(16);
};

}  // namespace wordkiln
