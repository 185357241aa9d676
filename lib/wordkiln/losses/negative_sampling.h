#pragma once

#include <memory>
#include <span>

#include "wordkiln/losses/loss.h"
#include "wordkiln/losses/noise.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// word2vec's loss. Where it draws `negatives` for each target, a block here shares `samples` draws,
// weighted so that the expected gradient is the same.
struct NegativeSampling {
  const Noise* noise;
  size_t negatives;
  size_t samples;
  float offset = 0;              // added to every score
  std::span<const float> rates;  // of each output row, as a multiple of the run's; empty for 1
  // Most samples of a large vocabulary miss the cache. This uses each again while it is there.
  bool reuses_samples = false;
};

std::unique_ptr<Loss> make_negative_sampling(RowAccess& output, const NegativeSampling& settings);

// The same loss for blocks whose example k is the centre of `windows[k]`. Each word of the window
// is a target, weighted by its chance of lying within a random radius of up to `radius`. That is
// word2vec's expected gradient without the noise of the draw, and two neighbours meet their
// windows in one dense product. A sample that is also a target is not masked.
// 2 * radius + 2 may be at most ExamplePair::kMostRows.
std::unique_ptr<Loss> make_negative_sampling_by_window(RowAccess& output,
                                                       const NegativeSampling& settings,
                                                       size_t radius);

}  // namespace wordkiln
