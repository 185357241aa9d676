#pragma once

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/text/block.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// Adds each label's centroid to its trained weights, and a part of the largest below each inner
// node to that node's. Training stops caring for a feature once others get its records right, but a
// new text may have only that one. `rows` lists, for each node, the features of its rows in
// `table`.
void add_centroids(const Tree& tree, const IdGroups& centroids, const IdGroups& rows,
                   MatrixView<float> table, const Context& context);

}  // namespace wordkiln
