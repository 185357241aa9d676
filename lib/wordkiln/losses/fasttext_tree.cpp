#include "wordkiln/losses/fasttext_tree.h"

namespace wordkiln {

Joins fasttext_joins(std::span<const uint64_t> counts) {
  std::vector<uint64_t> weights(counts.begin(), counts.end());
  size_t leaves_left = counts.size();
  size_t next_node = counts.size();
  const auto take_lightest = [&]() -> uint32_t {
    const bool no_node = next_node == weights.size();
    const bool leaf = leaves_left > 0 && (no_node || weights[leaves_left - 1] < weights[next_node]);
    return leaf ? --leaves_left : next_node++;
  };
  Joins joins;
  while (joins.size() + 1 < counts.size()) {
    const uint32_t first = take_lightest();
    const uint32_t second = take_lightest();
    joins.push_back({first, second});
    weights.push_back(weights[first] + weights[second]);
  }
  return joins;
}

std::vector<uint32_t> parents_of(const Joins& joins) {
  std::vector<uint32_t> parents(2 * joins.size());
  for (uint32_t node = 0; node < joins.size(); ++node) {
    for (const uint32_t child : joins[node]) parents[child] = node;
  }
  return parents;
}

ClassTree fasttext_tree(std::span<const uint64_t> counts) {
  const Joins joins = fasttext_joins(counts);
  const size_t classes = counts.size();
  const std::vector<uint32_t> parents = parents_of(joins);
  ClassTree tree{joins.size()};
  for (size_t leaf = 0; leaf < classes; ++leaf) {
    for (size_t at = leaf; at < parents.size(); at = classes + parents[at]) {
      tree.paths.ids.push_back(parents[at]);
      tree.paths.values.push_back(joins[parents[at]][1] == at ? 1 : 0);
    }
    tree.paths.end_group();
  }
  return tree;
}

}  // namespace wordkiln
