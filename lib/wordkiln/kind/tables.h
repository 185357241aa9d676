#pragma once

#include <cstdint>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/data/vocabulary.h"

namespace wordkiln {

// Fills `weights` uniformly within `radius` of 0. The values depend on `seed` and `stream` alone.
void randomise(MatrixView<float> weights, float radius, uint64_t seed, uint64_t stream = 0,
               const Context& context = {});

// Copies the old row of each name that `names` has too. Throws Error if the widths differ.
void copy_known_rows(const Vocabulary& old_names, MatrixView<const float> old_rows,
                     const Vocabulary& names, MatrixView<float> rows);

}  // namespace wordkiln
