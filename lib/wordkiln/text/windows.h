#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/text/corpus.h"

namespace wordkiln {

// word2vec's chance of keeping each word, as a share of 2^31: min(1, sqrt(t/f) + t/f).
// The last entry also holds for all later words. Few are subsampled, so the list stays in cache.
std::vector<uint32_t> keep_thresholds(std::span<const uint64_t> counts, double subsample);

struct KeptShares {
  double of_all;    // of the corpus's words, those that subsampling keeps
  double top_word;  // of those kept, the most frequent word's
};
KeptShares kept_shares(std::span<const uint64_t> counts, std::span<const uint32_t> keep);

// What all workers of an embedding run share.
struct WindowSettings {
  const Corpus* corpus;
  std::vector<uint32_t> keep;  // from `keep_thresholds`
  size_t radius;               // the largest; kWholeRecord makes each record one window
};

// A word's context: the kept words from `begin` up to `end`, without the one at `centre`.
struct Window {
  uint32_t begin;
  uint32_t centre;
  uint32_t end;

  size_t context_size() const { return end - begin - 1; }
};

// The smallest window that holds all of `windows`.
Window span_of(std::span<const Window> windows);

// Subsamples one chunk and gives each kept word a window of random radius within its record.
class ChunkWindows {
 public:
  explicit ChunkWindows(const WindowSettings& settings) : settings_(settings) {}

  void load(size_t chunk, Random& random);
  // The next `count` windows, or as many as are left. A word that is alone has none.
  std::span<const Window> take(size_t count);

  const uint32_t* words() const { return words_.data(); }
  // How many of the chunk's words, kept or not, come before the window's centre.
  uint32_t steps_before(const Window& window) const { return steps_[window.centre]; }

 private:
  void add_windows(uint32_t record_begin, uint32_t record_end, Random& random);

  const WindowSettings& settings_;
  std::vector<uint32_t> words_;
  std::vector<uint32_t> steps_;
  std::vector<Window> windows_;
  size_t count_ = 0;
  size_t taken_ = 0;
  size_t radius_ = 0;
};

}  // namespace wordkiln
