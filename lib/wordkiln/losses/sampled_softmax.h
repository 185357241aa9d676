#pragma once

#include <memory>
#include <vector>

#include "wordkiln/losses/loss.h"
#include "wordkiln/losses/noise.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// How a block's samples are chosen: `draws` draws from the noise, with repeats dropped. As the
// number of draws is fixed, a class's chance Q of being among them is exact and known beforehand.
struct Candidates {
  Candidates(Noise distribution, size_t draw_count);

  Noise noise;
  size_t draws;
  std::vector<float> log_q;
};

// For each target, a softmax over it and the block's samples, each score less its log Q. Samples
// that are among the example's targets are left out.
std::unique_ptr<Loss> make_sampled_softmax(RowAccess& output, const Candidates& candidates,
                                           std::span<const float> rates = {});

}  // namespace wordkiln
