#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/text/block.h"
#include "wordkiln/text/corpus.h"

namespace wordkiln {

// word2vec's chance of keeping each word, as a share of 2^31: min(1, sqrt(t/f) + t/f).
// The last entry also holds for all later words. Few are subsampled, so the list stays in cache.
std::vector<uint32_t> keep_thresholds(std::span<const uint64_t> counts, double subsample);

// How often an epoch expects to keep each word.
std::vector<double> kept_counts(std::span<const uint64_t> counts, std::span<const uint32_t> keep);

// What all workers of an embedding run share.
struct WindowSettings {
  const Corpus* corpus;
  std::vector<uint32_t> keep;  // from `keep_thresholds`
  size_t radius;               // the largest; kWholeRecord makes each record one window
  size_t pieces = 1;           // that a visit takes; see `piece_of`
  bool shrinks = true;         // whether a window draws a radius up to that one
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

// Subsamples the text of one visit and gives each kept word a window within its record.
class ChunkWindows {
 public:
  explicit ChunkWindows(const WindowSettings& settings) : settings_(settings) {}

  void load(size_t chunk, size_t epoch, uint64_t first_step, Random& random);
  // Reorders the windows, so that each `count` in a row are runs of `run` neighbours from all over
  // the text. The next `count` go on where those runs end.
  void interleave(size_t count, size_t run);
  // The next `count` windows, or as many as are left. A word that is alone has none.
  std::span<const Window> take(size_t count, size_t radius);
  // The same with a random radius. Sharing one changes no word's chances, and lets the CPU predict
  // each loop over a context.
  std::span<const Window> take(size_t count, Random& random);

  std::span<const uint32_t> words() const { return {words_.data(), count_}; }
  // The words in any of these windows, which were taken together and not interleaved.
  std::span<const uint32_t> words_under(std::span<const Window> windows) const {
    return {&words_[windows.front().begin], &words_[windows.back().end]};
  }
  // The step of the windows last taken. The chunk's steps are spread evenly over the windows.
  uint64_t step() const { return step_; }

 private:
  void add_piece(std::span<const uint32_t> ids, Random& random);
  // Gives the record's words their windows, or drops a lone word. Returns the words now kept.
  uint32_t end_record(uint32_t begin, uint32_t end);

  const WindowSettings& settings_;
  std::vector<uint32_t> words_;
  std::vector<Window> windows_;  // each is its whole record until it is taken
  std::vector<Window> reordered_;
  size_t count_ = 0;
  size_t taken_ = 0;
  uint64_t first_step_ = 0;
  uint64_t steps_ = 0;
  uint64_t step_ = 0;
};

}  // namespace wordkiln
