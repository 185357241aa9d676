#include "wordkiln/losses/class_tree.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/default_tree.h"

namespace wordkiln {
namespace {

void check_classes(size_t classes) {
  if (classes < 2) throw Error("a tree needs two classes or more, and there are {}", classes);
}

}  // namespace

ClassTree huffman_tree(std::span<const uint64_t> counts) {
  const size_t classes = counts.size();
  check_classes(classes);
  std::vector<size_t> leaves(classes);
  std::iota(leaves.begin(), leaves.end(), 0);
  std::stable_sort(leaves.begin(), leaves.end(),
                   [&](size_t a, size_t b) { return counts[a] > counts[b]; });

  // Vertices are the classes, then the joins in the order made, which is by rising weight.
  const size_t root = 2 * classes - 2;
  std::vector<uint64_t> weights(counts.begin(), counts.end());
  std::vector<size_t> parents(root);
  std::vector<bool> bits(root);
  size_t next_join = classes;
  const auto take_lightest = [&] {
    const bool no_join = next_join == weights.size();
    if (leaves.empty() || (!no_join && weights[next_join] < weights[leaves.back()])) {
      return next_join++;
    }
    const size_t leaf = leaves.back();
    leaves.pop_back();
    return leaf;
  };
  while (weights.size() <= root) {
    const size_t first = take_lightest();
    const size_t second = take_lightest();
    parents[first] = parents[second] = weights.size();
    bits[second] = true;
    weights.push_back(weights[first] + weights[second]);
  }

  // Nodes count down from the root, so that the busiest rows lie together.
  ClassTree tree{classes - 1};
  std::vector<size_t> way_up;
  for (size_t leaf = 0; leaf < classes; ++leaf) {
    for (size_t vertex = leaf; vertex != root; vertex = parents[vertex]) way_up.push_back(vertex);
    for (; !way_up.empty(); way_up.pop_back()) {
      tree.paths.ids.push_back(root - parents[way_up.back()]);
      tree.paths.values.push_back(bits[way_up.back()] ? 1 : 0);
    }
    tree.paths.end_group();
  }
  return tree;
}

ClassTree balanced_tree(size_t classes) {
  check_classes(classes);
  ClassTree tree{classes - 1};
  for (size_t label = 0; label < classes; ++label) {
    const DefaultPath path(label, classes);
    for (size_t step = path.size(); step-- > 0;) {
      tree.paths.ids.push_back(path[step].node);
      tree.paths.values.push_back(path[step].bit ? 1 : 0);
    }
    tree.paths.end_group();
  }
  return tree;
}

}  // namespace wordkiln
