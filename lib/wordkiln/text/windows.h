#pragma once

#include <cstdint>
#include <cstring>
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

// Copies a window's context to `out`, and returns the end of the copy. It may read and write up to
// kContextSlack ids further, because copies of a fixed length are much faster.
inline constexpr size_t kContextSlack = 8;
inline uint32_t* copy_context(const uint32_t* words, Window window, uint32_t* out) {
  const auto copy = [&](size_t begin, size_t end) {
    size_t done = 0;
    do {
      std::memcpy(out + done, words + begin + done, kContextSlack * sizeof(uint32_t));
    } while ((done += kContextSlack) < end - begin);
    out += end - begin;
  };
  copy(window.begin, window.centre);
  copy(window.centre + 1, window.end);
  return out;
}

// Subsamples one chunk and gives each kept word a window of random radius within its record.
class ChunkWindows {
 public:
  explicit ChunkWindows(const WindowSettings& settings) : settings_(settings) {}

  void load(size_t chunk, uint64_t first_step, Random& random);
  // Reorders the windows, so that each `count` in a row come from all over the chunk.
  void interleave(size_t count);
  // The next `count` windows, or as many as are left. A word that is alone has none. They share a
  // radius, which changes no word's chances and lets the CPU predict each loop over a context.
  std::span<const Window> take(size_t count, Random& random);

  std::span<const uint32_t> words() const { return {words_.data(), count_}; }
  // The words in any of these windows, which were taken together and not interleaved.
  std::span<const uint32_t> words_under(std::span<const Window> windows) const {
    return {&words_[windows.front().begin], &words_[windows.back().end]};
  }
  // The step of the windows last taken. Every word counts, kept or not.
  uint64_t step() const { return step_; }

 private:
  // Gives the record's words their windows, or drops a lone word. Returns the words now kept.
  uint32_t end_record(uint32_t begin, uint32_t end);

  const WindowSettings& settings_;
  std::vector<uint32_t> words_;
  std::vector<uint32_t> steps_;  // before each kept word
  std::vector<Window> windows_;  // each is its whole record until it is taken
  std::vector<Window> reordered_;
  size_t count_ = 0;
  size_t taken_ = 0;
  uint64_t first_step_ = 0;
  uint64_t step_ = 0;
};

}  // namespace wordkiln
