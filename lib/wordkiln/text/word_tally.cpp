#include "wordkiln/text/word_tally.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>

namespace wordkiln {
namespace {

constexpr size_t kLookAhead = 32;

uint64_t hash_of(std::string_view word) { return XXH3_64bits(word.data(), word.size()); }

}  // namespace

inline size_t WordTally::slot_of(uint64_t hash) const {
  const size_t mask = slots_.size() - 1;
  size_t at = hash & mask;
  while (slots_[at].hash != hash && slots_[at].id != kAbsent) at = (at + 1) & mask;
  return at;
}

inline void WordTally::prefetch(uint64_t hash) const {
  __builtin_prefetch(&slots_[hash & (slots_.size() - 1)]);
}

inline uint32_t WordTally::id_of(std::string_view word, uint64_t hash) {
  const uint32_t id = slots_[slot_of(hash)].id;
  return id != kAbsent ? id : insert(word, hash);
}

uint64_t WordTally::count_of(std::string_view word) const {
  const uint32_t id = slots_[slot_of(hash_of(word))].id;
  return id == kAbsent ? 0 : counts_[id];
}

uint32_t WordTally::add(std::string_view word, uint64_t count) {
  const uint32_t id = id_of(word, hash_of(word));
  counts_[id] += count;
  return id;
}

void WordTally::add(std::span<const std::string_view> tokens, std::vector<uint32_t>& ids) {
  uint64_t hashes[kLookAhead];
  while (!tokens.empty()) {
    const size_t group = std::min(tokens.size(), kLookAhead);
    for (size_t i = 0; i < group; ++i) prefetch(hashes[i] = hash_of(tokens[i]));
    for (size_t i = 0; i < group; ++i) {
      const uint32_t id = id_of(tokens[i], hashes[i]);
      ++counts_[id];
      ids.push_back(id);
    }
    tokens = tokens.subspan(group);
  }
}

void WordTally::add(const WordTally& other, std::vector<uint32_t>& ids) {
  const size_t first = ids.size();
  for (size_t i = 0; i < other.size(); ++i) {
    if (i + kLookAhead < other.size()) prefetch(other.hashes_[i + kLookAhead]);
    ids.push_back(id_of(other[i], other.hashes_[i]));
  }
  // In a loop of their own, the cache misses on the counts overlap.
  for (size_t i = 0; i < other.size(); ++i) counts_[ids[first + i]] += other.counts_[i];
}

void WordTally::clear() {
  std::fill(slots_.begin(), slots_.end(), Slot{});
  bytes_.clear();
  starts_.resize(1);
  hashes_.clear();
  counts_.clear();
}

uint32_t WordTally::insert(std::string_view word, uint64_t hash) {
  const auto id = static_cast<uint32_t>(size());
  if (2 * size() == slots_.size()) {
    slots_ = std::vector<Slot>();  // freed first, to lower the peak
    slots_.resize(4 * size());
    for (uint32_t old = 0; old < id; ++old) {
      if (old + kLookAhead < id) prefetch(hashes_[old + kLookAhead]);
      slots_[slot_of(hashes_[old])] = {hashes_[old], old};
    }
  }
  slots_[slot_of(hash)] = {hash, id};
  bytes_ += word;
  starts_.push_back(bytes_.size());
  hashes_.push_back(hash);
  counts_.push_back(0);
  return id;
}

}  // namespace wordkiln
