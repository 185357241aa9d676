#pragma once

#include <cstdint>

#include "wordkiln/data/source.h"

namespace wordkiln {

// A part of the input to train trials on, and a part to score them on.
struct Holdout : SourceSplit {
  Source all;  // both, even if the input could be read only once
};

// Reads the input once. Throws Error if it has too few records to spare any.
Holdout hold_out(const Source& input, Reading reading, uint64_t seed, const Context& context);

}  // namespace wordkiln
