#include "wordkiln/classifier/tree_centroids.h"

#include <doctest/doctest.h>

#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

TEST_CASE("a label gets its centroid, and a branch the largest below it") {
  const Tree tree = balanced_tree(4);
  // Every label has feature 0, the more the higher its number; label 3 has feature 1 too.
  const IdGroups centroids{{0, 1, 2, 3, 5}, {0, 0, 0, 0, 1}, {1, 2, 3, 4, -5}};
  IdGroups rows;
  for (size_t node = 0; node < tree.size(); ++node) {
    if (!tree.is_leaf(node)) rows.ids.insert(rows.ids.end(), {0, 1, 2});  // 2 is the bias
    rows.end_group();
  }
  Matrix<float> table(rows.ids.size(), 2);
  add_centroids(tree, centroids, rows, table.view(), {});

  const auto weight = [&](size_t node, size_t feature) {
    const size_t parent = tree.parent(node);
    return table[rows.offsets[parent] + feature][node - tree.first_child(parent)];
  };
  for (size_t label = 0; label < 4; ++label) {
    CHECK(weight(tree.leaf(label), 0) == 3 * centroids.values[label]);
    CHECK(weight(tree.leaf(label), 1) == (label == 3 ? -15 : 0));
    CHECK(weight(tree.leaf(label), 2) == 0);
  }
  const size_t branch = tree.parent(tree.leaf(3));
  CHECK(weight(branch, 0) == 6);
  CHECK(weight(branch, 1) == -7.5);
}

}  // namespace
}  // namespace wordkiln
