#include "wordkiln/tasks/block_shape.h"

#include <algorithm>
#include <cmath>

namespace wordkiln {
namespace {

// The bounds below hold at this rate, and shrink in proportion above it.
constexpr double kUsualRate = 0.05;

constexpr double kMostExamples = 16;
// Terms that one example's input rows may get.
constexpr double kMostTargets = 10;
// Terms that the most frequent word's output row, or a tree's root, may expect.
constexpr double kMostOnBusiestRow = 12;
// How many of word2vec's negatives one shared sample may stand for.
constexpr double kMostOnSample = 30;

// Fewer samples than these cost accuracy. Multiples of kSampleTile fill the kernels' tiles.
constexpr size_t kFewestSamples = 20;
constexpr size_t kSampleTile = 4;

}  // namespace

BlockShape safe_block_shape(const Options& options, std::span<const uint64_t> counts,
                            std::span<const uint32_t> keep) {
  const double room = std::clamp(kUsualRate / options.lr, 1.0 / 16, 2.0);
  const bool skipgram = options.model == ModelKind::skipgram;
  const double most_targets = skipgram ? std::ceil(kMostTargets * room) : 1;
  const double targets = std::min(most_targets, static_cast<double>(options.window) + 1);

  const double busiest_share =
      options.loss == LossKind::hsigmoid ? 1 : kept_shares(counts, keep).top_word;
  const double examples = std::clamp(
      std::floor(kMostOnBusiestRow * room / (targets * busiest_share)), 1.0, kMostExamples);

  const auto negatives = static_cast<double>(options.negatives);
  const double needed = options.loss == LossKind::sampled_softmax
                            ? negatives
                            : examples * targets * negatives / (kMostOnSample * room);
  const size_t samples = round_up(static_cast<size_t>(std::ceil(needed)), kSampleTile);
  return {{static_cast<size_t>(examples), static_cast<size_t>(most_targets)},
          std::max(samples, kFewestSamples)};
}

}  // namespace wordkiln
