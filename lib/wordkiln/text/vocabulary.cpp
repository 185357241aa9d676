#include "wordkiln/text/vocabulary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <utility>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr size_t kMostEntries = size_t{1} << 31;

uint32_t hash_of(std::string_view word) { return XXH3_64bits(word.data(), word.size()); }

}  // namespace

size_t Vocabulary::slot_of(std::string_view word, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.id == kAbsent || (slot.hash == hash && (*this)[slot.id] == word)) return at;
  }
}

uint32_t Vocabulary::find(std::string_view word) const {
  return slots_[slot_of(word, hash_of(word))].id;
}

uint32_t Vocabulary::add(std::string_view word, uint64_t count) {
  const uint32_t hash = hash_of(word);
  Slot& slot = slots_[slot_of(word, hash)];
  if (slot.id != kAbsent) {
    counts_[slot.id] += count;
    return slot.id;
  }
  if (size() == kMostEntries) throw Error("a vocabulary holds at most {} entries", kMostEntries);
  const auto id = static_cast<uint32_t>(size());
  slot = {hash, id};
  bytes_.append(word);
  starts_.push_back(bytes_.size());
  counts_.push_back(count);
  if (2 * size() > slots_.size()) grow();
  return id;
}

void Vocabulary::grow() {
  const auto old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  const size_t mask = slots_.size() - 1;
  for (const Slot slot : old) {
    if (slot.id == kAbsent) continue;
    size_t at = slot.hash & mask;
    while (slots_[at].id != kAbsent) at = (at + 1) & mask;
    slots_[at] = slot;
  }
}

}  // namespace wordkiln
