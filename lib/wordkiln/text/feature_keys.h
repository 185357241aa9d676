#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// A classifier knows a feature by a 62-bit hash of it, with its kind in the top two bits. No key is
// 0. Model files hold keys, so these functions are part of the file format.
using FeatureKey = uint64_t;

// `given` features are the numbered ones of sparse data.
enum class FeatureKind { word, word_ngram, char_ngram, given };
inline constexpr size_t kFeatureKinds = 4;

constexpr FeatureKind kind_of(FeatureKey key) { return static_cast<FeatureKind>(key >> 62); }

constexpr FeatureKey make_key(FeatureKind kind, uint64_t hash) {
  return static_cast<uint64_t>(kind) << 62 | Random::mix(hash) >> 2 | 1;
}

// FNV-1a, which can be continued: a longer n-gram costs only its last character.
constexpr uint64_t hash_bytes(std::string_view bytes, uint64_t hash = 0xCBF29CE484222325) {
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

constexpr FeatureKey word_key(std::string_view word) {
  return make_key(FeatureKind::word, hash_bytes(word));
}
constexpr FeatureKey given_key(uint32_t id) { return make_key(FeatureKind::given, id); }
// Of one value of a text's pooled pretrained vector. No numbered feature has so high a number.
constexpr FeatureKey pooled_key(size_t place) {
  return make_key(FeatureKind::given, (uint64_t{1} << 32) + place);
}

// Calls visit(key, first word, length) for each run of 2 to `longest` words.
template <class Visit>
void for_each_word_ngram(std::span<const FeatureKey> words, size_t longest, const Visit& visit) {
  for (size_t first = 0; first < words.size(); ++first) {
    FeatureKey key = words[first];
    for (size_t length = 2; length <= std::min(longest, words.size() - first); ++length) {
      key = make_key(FeatureKind::word_ngram, Random::mix(key) + words[first + length - 1]);
      visit(key, first, length);
    }
  }
}

// Calls visit(key) for each character n-gram of `<word>`, or of the start of a very long word.
template <class Visit>
void for_each_char_ngram(std::string_view word, LengthRange lengths, const Visit& visit) {
  constexpr size_t kMostCharacters = 48;
  if (lengths.max == 0) return;
  std::array<std::string_view, kMostCharacters + 2> characters{"<"};
  size_t count = 1;
  while (!word.empty() && count <= kMostCharacters) {
    size_t bytes = 1;
    while (bytes < word.size() && is_utf8_continuation(word[bytes])) ++bytes;
    characters[count++] = word.substr(0, bytes);
    word.remove_prefix(bytes);
  }
  if (word.empty()) characters[count++] = ">";

  for (size_t first = 0; first + lengths.min <= count; ++first) {
    uint64_t hash = hash_bytes("");
    for (size_t length = 1; length <= std::min(lengths.max, count - first); ++length) {
      hash = hash_bytes(characters[first + length - 1], hash);
      if (length >= lengths.min) visit(make_key(FeatureKind::char_ngram, hash));
    }
  }
}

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
