#include "wordkiln/embedding/block_shape.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/embedding/names.h"
#include "wordkiln/kernels/paired_step.h"

namespace wordkiln {
namespace {

// The bounds below hold at this rate, and shrink in proportion above it.
constexpr double kUsualRate = 0.05;

constexpr double kMostExamples = 16;
// A path's nodes are updated target by target, so only the input rows wait for the block's end.
constexpr double kMostPaths = 32;
// The targets, and the negatives that go with them, whose terms one input row may get.
constexpr double kMostTargets = 10;
constexpr double kMostNegatives = 60;
// How many times that a row may get in a block that happens to repeat it.
constexpr double kMostRepeats = 3;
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
  if (options.char_ngrams.max > 0) return 24;
  return options.model == kSkipgram && options.negatives >= 5 ? 16 : 12;
}

}  // namespace

BlockShape safe_block_shape(const Options& options, double top_share, double lowest_rate,
                            bool shrinks) {
  // In a tiny corpus every row has a high rate.
  const double rate = options.lr * std::max(1.0, lowest_rate);
  const double slack = std::clamp(kUsualRate / rate, 1.0 / 16, 2.0);
  const bool skipgram = options.model == kSkipgram;
  // Under the other losses a target's terms do not grow with `negatives`.
  const double negatives = options.loss == LossKind::negative_sampling ? options.negatives : 1;
  const auto radius = static_cast<double>(options.window);
  const double context = shrinks ? radius + 1 : 2 * radius;  // on average

  // A skip-gram word gets the terms of its own targets; a CBOW word those of each window it is in.
  const double per_input =
      std::max(1.0, std::floor(slack * std::min(kMostTargets, kMostNegatives / negatives)));
  const auto limits = [&](double examples) {
    return BlockLimits{static_cast<size_t>(examples), static_cast<size_t>(skipgram ? per_input : 1),
                       static_cast<float>(kMostRepeats * per_input)};
  };
  if (skipgram && options.loss == LossKind::hsigmoid) {
    const bool wide = 2 * radius > per_input;
    return {BlockLayout::by_target, limits(wide ? per_input : kMostPaths), 0};
  }

  const double targets = skipgram ? std::min(per_input, context) : 1;
  const double most_examples = windows_overlap(options) && context > per_input
                                   ? std::min(kMostExamples, per_input)
                                   : kMostExamples;
  const double on_top_word = (skipgram ? targets : context) * top_share;
  const double on_root = options.loss == LossKind::hsigmoid ? targets : 0;
  const double on_busiest = std::max(on_root, on_top_word * std::max(1.0, negatives / 5));
  const double examples =
      std::clamp(std::floor(kMostOnBusiestRow * slack / on_busiest), 1.0, most_examples);

  const double needed = options.loss == LossKind::sampled_softmax
                            ? static_cast<double>(options.negatives)
                            : examples * targets * negatives / (kMostOnSample * slack);
  const size_t samples = round_up(static_cast<size_t>(std::ceil(needed)), kSampleTile);
  const bool whole_windows = skipgram && shrinks && options.loss == LossKind::negative_sampling &&
                             context <= per_input && 2 * context <= ExamplePair<float>::kMostRows;
  return {whole_windows ? BlockLayout::by_window : BlockLayout::targets, limits(examples),
          std::max(samples, fewest_samples(options))};
}

}  // namespace wordkiln
