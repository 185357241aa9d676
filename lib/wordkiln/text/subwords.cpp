#include "wordkiln/text/subwords.h"

#include <string>

#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

constexpr uint32_t kHashStart = 2166136261;

uint32_t hash_step(uint32_t hash, char byte) {
  return (hash ^ static_cast<uint32_t>(static_cast<int8_t>(byte))) * 16777619;
}

}  // namespace

uint32_t fasttext_hash(std::string_view bytes) {
  uint32_t hash = kHashStart;
  for (const char byte : bytes) hash = hash_step(hash, byte);
  return hash;
}

void append_ngram_buckets(std::string_view word, LengthRange lengths, uint32_t buckets,
                          std::vector<uint32_t>& out) {
  if (lengths.max == 0 || buckets == 0 || word == "</s>") return;
  thread_local std::string marked;
  marked.assign(1, '<').append(word).push_back('>');
  const std::string_view text = marked;
  for (size_t begin = 0; begin < text.size(); ++begin) {
    if (is_utf8_continuation(text[begin])) continue;
    uint32_t hash = kHashStart;
    for (size_t end = begin, length = 1; end < text.size() && length <= lengths.max; ++length) {
      do {
        hash = hash_step(hash, text[end++]);
      } while (end < text.size() && is_utf8_continuation(text[end]));
      const bool lone_mark = length == 1 && (begin == 0 || end == text.size());
      if (length >= lengths.min && !lone_mark) out.push_back(hash % buckets);
    }
  }
}

SubwordRows assign_subword_rows(const Vocabulary& words, LengthRange lengths, uint32_t buckets) {
  SubwordRows rows;
  std::vector<uint32_t>& ids = rows.of_word.ids;
  std::vector<uint32_t> row_of_bucket(buckets);  // 0, a word's row, stands for none yet
  for (uint32_t word = 0; word < words.size(); ++word) {
    ids.push_back(word);
    append_ngram_buckets(words[word], lengths, buckets, ids);
    for (size_t at = rows.of_word.offsets.back() + 1; at < ids.size(); ++at) {
      uint32_t& row = row_of_bucket[ids[at]];
      if (row == 0) {
        row = words.size() + rows.buckets.size();
        rows.buckets.push_back(ids[at]);
      }
      ids[at] = row;
    }
    rows.of_word.end_group();
  }
  return rows;
}

}  // namespace wordkiln
