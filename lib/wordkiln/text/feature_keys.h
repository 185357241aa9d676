#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>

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

}  // namespace wordkiln
