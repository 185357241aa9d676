#include "wordkiln/data/vocabulary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr size_t kMostEntries = size_t{1} << 31;

uint64_t hash_of(std::string_view word) { return XXH3_64bits(word.data(), word.size()); }

size_t slots_for(size_t entries) {
  if (entries > kMostEntries) throw Error("a vocabulary holds at most {} entries", kMostEntries);
  return std::bit_ceil(std::max<size_t>(entries + entries / 3 + 1, 16));
}

}  // namespace

Vocabulary::Vocabulary(Stored entries) : stored_(std::move(entries)) { build_index(); }

uint32_t Vocabulary::slot_for(uint32_t id, uint64_t hash) const {
  return (static_cast<uint32_t>(hash >> 32) & ~id_mask()) | (id + 1);
}

size_t Vocabulary::place_of(std::string_view word, uint64_t hash) const {
  const uint32_t mask = id_mask();
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    if (slots_[at] == 0) return at;
    const uint32_t id = (slots_[at] & mask) - 1;
    if (slots_[at] == slot_for(id, hash) && (*this)[id] == word) return at;
  }
}

uint32_t Vocabulary::find(std::string_view word) const {
  return (slots_[place_of(word, hash_of(word))] & id_mask()) - 1;  // kAbsent for a free slot
}

uint32_t Vocabulary::add(std::string_view word, uint64_t count) {
  if (stored_.owner) {
    const std::string own(word);  // which may lie in what is about to be let go
    copy_stored();
    return add(own, count);
  }
  const uint64_t hash = hash_of(word);
  uint32_t& slot = slots_[place_of(word, hash)];
  if (slot != 0) {
    const uint32_t id = (slot & id_mask()) - 1;
    counts_[id] += count;
    return id;
  }
  const auto id = static_cast<uint32_t>(size());
  const bool is_full = slots_for(size() + 1) > slots_.size();
  slot = slot_for(id, hash);
  bytes_.append(word);
  starts_.push_back(bytes_.size());
  counts_.push_back(count);
  if (is_full) build_index();
  return id;
}

void Vocabulary::build_index() {
  slots_.assign(slots_for(size()), 0);
  for (uint32_t id = 0; id < size(); ++id) {
    const std::string_view word = (*this)[id];
    const uint64_t hash = hash_of(word);
    uint32_t& slot = slots_[place_of(word, hash)];
    if (slot != 0) throw Error("it lists {} twice", quote(word));
    slot = slot_for(id, hash);
  }
}

void Vocabulary::copy_stored() {
  for (size_t id = 0; id < size(); ++id) starts_.push_back(bytes_.append((*this)[id]).size());
  counts_.assign(stored_.counts.begin(), stored_.counts.end());
  stored_ = {};
}

}  // namespace wordkiln
