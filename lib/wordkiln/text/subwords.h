#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/block.h"

// Character n-grams, cut and hashed exactly as fastText does it, so that models pass both ways.
namespace wordkiln {

// The tensor that holds `SubwordRows::buckets`. A model without it has a row for every bucket.
inline constexpr const char* kSubwordBuckets = "subword_buckets";

// 32-bit FNV-1a, with each byte sign-extended.
uint32_t fasttext_hash(std::string_view bytes);

// Appends the bucket of each character n-gram of "<word>". The token "</s>" has none.
void append_ngram_buckets(std::string_view word, LengthRange lengths, uint32_t buckets,
                          std::vector<uint32_t>& out);

// The input rows of a vocabulary. Only the buckets that its words use get a row, which for a
// typical corpus is a fifth of them.
struct SubwordRows {
  // Each word's own row, then those of its n-grams.
  IdGroups of_word;
  // The bucket of each row that follows the words' rows, in order of first use.
  std::vector<uint32_t> buckets;
};

SubwordRows assign_subword_rows(const Vocabulary& words, LengthRange lengths, uint32_t buckets);

}  // namespace wordkiln
