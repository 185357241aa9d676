#include "wordkiln/embedding/block_shape.h"

#include <algorithm>
#include <cmath>
#include "wordkiln/embedding/names.h"

namespace wordkiln {
namespace {

// The bounds below hold at this rate, and shrink in proportion above it.
constexpr double kUsualRate = 0.05;

constexpr double kMostExamples = 16;
// The targets, and the negatives that go with them, whose terms one input row may get.
constexpr double kMostTargets = 10;
constexpr double kMostNegatives = 60;
// The targets that the most frequent word's row, or a tree's root, may expect: at 5 negatives
// each, or fewer in proportion at more.
constexpr double kMostOnBusiestRow = 12;
// How many of word2vec's negatives one shared sample may stand for.
constexpr double kMostOnSample = 32;

// Multiples of this many samples fill the kernels' tiles.
constexpr size_t kSampleTile = 4;

// Only plain CBOW takes a block's windows from far apart.
bool windows_overlap(const Options& options) {
  return options.model == kCbow && (options.position_weights || options.char_ngrams.max > 0);
}

// Fewer than these cost accuracy.
size_t fewest_samples(const Options& options) {
  if (options.loss != LossKind::negative_sampling || windows_overlap(options)) return 20;
  if (options.model == kCbow) return 8;
  return options.char_ngrams.max > 0 ? 24 : 12;
}

}  // namespace

BlockShape safe_block_shape(const Options& options, std::span<const uint64_t> counts,
                            std::span<const uint32_t> keep) {
  const double room = std::clamp(kUsualRate / options.lr, 1.0 / 16, 2.0);
  const bool skipgram = options.model == kSkipgram;
  // Under the other losses a target's terms do not grow with `negatives`.
  const double negatives = options.loss == LossKind::negative_sampling ? options.negatives : 1;
  const double context = static_cast<double>(options.window) + 1;  // on average

  // A skip-gram word gets the terms of its own targets; a CBOW word those of each window it is in.
  const double per_input =
      std::max(1.0, std::floor(room * std::min(kMostTargets, kMostNegatives / negatives)));
  const double targets = skipgram ? std::min(per_input, context) : 1;
  const double most_examples = windows_overlap(options) && context > per_input
                                   ? std::min(kMostExamples, per_input)
                                   : kMostExamples;

  const double on_top_word = (skipgram ? targets : context) * kept_shares(counts, keep).top_word;
  const double on_root = options.loss == LossKind::hsigmoid ? targets : 0;
  const double crowding = std::max(on_root, on_top_word * std::max(1.0, negatives / 5));
  const double examples =
      std::clamp(std::floor(kMostOnBusiestRow * room / crowding), 1.0, most_examples);

  const double needed = options.loss == LossKind::sampled_softmax
                            ? static_cast<double>(options.negatives)
                            : examples * targets * negatives / (kMostOnSample * room);
  const size_t samples = round_up(static_cast<size_t>(std::ceil(needed)), kSampleTile);
  return {{static_cast<size_t>(examples), static_cast<size_t>(skipgram ? per_input : 1)},
          std::max(samples, fewest_samples(options))};
}

}  // namespace wordkiln
