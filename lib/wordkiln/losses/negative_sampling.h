#pragma once

#include <memory>

#include "wordkiln/losses/loss.h"
#include "wordkiln/losses/noise.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// word2vec's loss. Where it draws `negatives` for each target, a block here shares `samples` draws,
// weighted so that the expected gradient is the same.
std::unique_ptr<Loss> make_negative_sampling(RowAccess& output, const Noise& noise,
                                             size_t negatives, size_t samples);

}  // namespace wordkiln
