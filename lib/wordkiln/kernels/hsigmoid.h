#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/kernels/array.h"
#include "wordkiln/kernels/linear_layer.h"

// The hierarchical sigmoid. The layer's rows are the tree's inner nodes, and a sample's loss is
// the sum of the logistic losses of the bits on its path. Bit 1 has probability sigmoid(z).
namespace wordkiln {

// Two tables with a row for each sample. A path ends at its first negative node, its steps may be
// in any order, and any bit but 0 counts as 1.
struct TreePaths {
  Ids nodes;
  Ids bits;
};

// The paths of `labels` in the default tree, which has `classes - 1` nodes.
TreePaths default_paths(std::span<const int64_t> labels, size_t classes);

template <class T>
struct HsigmoidOutput {
  std::vector<T> loss;  // of each sample
  Array<T> z;           // in the shape of the path tables; 0 after a path's end
};

template <class T>
HsigmoidOutput<T> hsigmoid(const LinearLayer<T>& layer, const TreePaths& paths);

template <class T>
LayerGradients<T> hsigmoid_gradients(const LinearLayer<T>& layer, const TreePaths& paths,
                                     const Array<T>& z,
                                     std::type_identity_t<std::span<const T>> upstream);

}  // namespace wordkiln
