#pragma once

#include <cstdint>

namespace wordkiln {

// What a fastText file says of its training that no option holds.
inline constexpr const char* kRateUpdateKey = "lr_update_rate";
inline constexpr const char* kCorpusTokensKey = "corpus_tokens";
// These are there only if it gives a value below 1, which our options do not take.
inline constexpr const char* kStatedWindowKey = "stated_window";
inline constexpr const char* kStatedEpochsKey = "stated_epochs";
inline constexpr const char* kStatedWordNgramsKey = "stated_word_ngrams";

// The settings at the start of a file, byte for byte.
struct FastTextHeader {
  enum Loss : int32_t { hs = 1, ns, softmax, one_vs_all };
  enum Kind : int32_t { cbow = 1, skipgram, supervised };

  int32_t dim, window, epochs, min_count, negatives, word_ngrams, loss, kind;
  int32_t buckets, shortest_ngram, longest_ngram, rate_update;
  double subsample;
};
static_assert(sizeof(FastTextHeader) == 56);

}  // namespace wordkiln
