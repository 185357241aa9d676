#pragma once

#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

struct BlockShape {
  BlockLayout layout;
  BlockLimits limits;
  size_t samples;  // the negatives that a block shares
};

// The largest block that is safe for an embedding run. Large blocks are fast, but all the terms
// that a block has for one row are added at once, with none seeing the others' effect. Too many, at
// too high a rate, overshoot and spoil the vectors, often with no NaN to show for it.
// `top_share` is the most frequent word's share of the words that subsampling keeps, and
// `lowest_rate` that of the busiest row. `shrinks` is that of WindowSettings.
BlockShape safe_block_shape(const Options& options, double top_share, double lowest_rate,
                            bool shrinks);

}  // namespace wordkiln
