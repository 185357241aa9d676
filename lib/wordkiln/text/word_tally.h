#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// Numbers and counts words while text is read. Unlike a Vocabulary it knows a word by its 64-bit
// hash alone, so a look-up costs one cache line, which is prefetched. The odds that it confuses any
// two of a million words are 1 in 30 million.
class WordTally {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;

  size_t size() const { return hashes_.size(); }
  std::string_view operator[](size_t id) const {
    return {bytes_.data() + starts_[id], starts_[id + 1] - starts_[id]};
  }
  std::span<const uint64_t> hashes() const { return hashes_; }
  std::span<const uint64_t> counts() const { return counts_; }
  uint64_t count_of(std::string_view word) const;

  // A new word takes the next id. These return the word's id, or append the words' ids to `ids`.
  uint32_t add(std::string_view word, uint64_t count);
  void add(std::span<const std::string_view> tokens, std::vector<uint32_t>& ids);
  void add(const WordTally& other, std::vector<uint32_t>& ids);

  void clear();

 private:
  struct Slot {
    uint64_t hash = 0;
    uint32_t id = kAbsent;
  };
  size_t slot_of(uint64_t hash) const;
  void prefetch(uint64_t hash) const;
  uint32_t id_of(std::string_view word, uint64_t hash);
  uint32_t insert(std::string_view word, uint64_t hash);

  std::vector<Slot> slots_{1024};  // open addressing; a power of two, at most half full
  std::string bytes_;
  std::vector<uint64_t> starts_{0};
  std::vector<uint64_t> hashes_;
  std::vector<uint64_t> counts_;
};

}  // namespace wordkiln
