#include "wordkiln/classifier/node_logits.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

TEST_CASE("a tree's logits equal dense sums, from long rows and short ones") {
  constexpr size_t kRows = 60;
  const Tree tree = balanced_tree(101);  // its leaves are on two levels
  Random random(1);
  std::vector<uint64_t> offsets{0};
  std::vector<uint32_t> columns;
  std::vector<uint16_t> values;
  Matrix<float> dense(kRows, tree.size());
  for (size_t row = 0; row < kRows; ++row) {
    for (uint32_t node = 1; node < tree.size(); ++node) {
      if (random.below(kRows - 1) >= row) continue;
      dense[row][node] = static_cast<float>(1 + random.below(9));
      columns.push_back(node);
      values.push_back(BFloat16::narrow(dense[row][node]).bits);
    }
    offsets.push_back(columns.size());
  }
  const Model model{.tensors = {{kFeatureScales, Tensor::of(std::vector<float>(kRows))},
                                {kSparseOffsets, Tensor::of(offsets)},
                                {kSparseColumns, Tensor::of(columns)},
                                {kSparseValues, Tensor::of(values)}}};
  NodeLogits logits(model, tree);

  for (size_t round = 0; round < 20; ++round) {
    IdGroups vector;
    std::vector<float> expected(tree.size());
    for (uint32_t row = 0; row < kRows; ++row) {
      if (random.below(20) > round) continue;
      vector.ids.push_back(row);
      const float value = vector.values.emplace_back(static_cast<float>(1 + random.below(5)));
      for (size_t node = 0; node < tree.size(); ++node) expected[node] += value * dense[row][node];
    }
    std::vector<uint32_t> parents;
    for (uint32_t node = 0; node < tree.size(); ++node) {
      if (!tree.is_leaf(node) && random.below(2) == 0) parents.push_back(node);
    }
    random.shuffle(parents);
    logits.start(vector);
    logits.visit(tree, parents);
    for (const uint32_t parent : parents) {
      const auto found = logits.of_children(tree, parent);
      CHECK(std::equal(found.begin(), found.end(), &expected[tree.first_child(parent)]));
    }
  }
}

}  // namespace
}  // namespace wordkiln
