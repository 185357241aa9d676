#pragma once

#include <cmath>
#include <numeric>

#include "wordkiln/data/vocabulary.h"

namespace wordkiln {

// Each word's share of all tokens. A file of vectors has no counts, or counts of 1, but it lists
// its words by rank, and Zipf's law gives the rest. The vocabulary must outlive this.
class WordShares {
 public:
  explicit WordShares(const Vocabulary& words)
      : words_(words), tokens_(std::reduce(words.counts().begin(), words.counts().end(), 0.0)) {}

  double operator[](size_t id) const {
    const auto size = static_cast<double>(words_.size());
    if (tokens_ > size) return static_cast<double>(words_.counts()[id]) / tokens_;
    return 1 / (static_cast<double>(id + 1) * (std::log(size) + 1));
  }

 private:
  const Vocabulary& words_;
  double tokens_;
};

}  // namespace wordkiln
