#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

struct BlockShape {
  BlockLimits limits;
  size_t samples;  // the negatives that a block shares
};

// The largest block that is safe for an embedding run. Large blocks are fast, but all the terms
// that a block has for one row are added at once, with none seeing the others' effect. Too many, at
// too high a rate, overshoot and spoil the vectors, often with no NaN to show for it.
// `keep` comes from `keep_thresholds`.
BlockShape safe_block_shape(const Options& options, std::span<const uint64_t> counts,
                            std::span<const uint32_t> keep);

}  // namespace wordkiln
