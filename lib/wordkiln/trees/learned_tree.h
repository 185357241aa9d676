#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// A tree in which classes with similar vectors lie close, so that each node has an easy decision.
// Each split is by 2-means on the vectors' directions, and leaves both sides a fair part of the
// counts, which keeps paths nearly as short as Huffman's. Needs two classes or more.
Tree learned_tree(MatrixView<const float> vectors, std::span<const uint64_t> counts,
                  const Context& context);

}  // namespace wordkiln
