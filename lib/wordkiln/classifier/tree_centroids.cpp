#include "wordkiln/classifier/tree_centroids.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "wordkiln/base/threads.h"

namespace wordkiln {
namespace {

// A third of these costs up to two points where labels have a few records each.
constexpr float kLabelGain = 3;
constexpr float kBranchGain = 1.5;

// Keeps in `largest` each feature's largest value in the centroids below `node`. `found` lists
// them.
void find_largest(const Tree& tree, const IdGroups& centroids, size_t node,
                  std::vector<float>& largest, std::vector<uint32_t>& found) {
  for (size_t k = 0; k < tree.child_count(node); ++k)
    find_largest(tree, centroids, tree.first_child(node) + k, largest, found);
  if (!tree.is_leaf(node)) return;
  const uint32_t label = tree.label(node);
  for (size_t e = centroids.offsets[label]; e < centroids.offsets[label + 1]; ++e) {
    float& value = largest[centroids.ids[e]];
    if (value == 0) found.push_back(centroids.ids[e]);
    if (std::abs(centroids.values[e]) > std::abs(value)) value = centroids.values[e];
  }
}

}  // namespace

void add_centroids(const Tree& tree, const IdGroups& centroids, const IdGroups& rows,
                   MatrixView<float> table, const Context& context) {
  const size_t features = rows[0].back();  // the bias comes after all
  std::vector<std::vector<float>> largest(context.thread_count(), std::vector<float>(features));
  parallel_for(tree.size(), largest.size(), [&](size_t node, size_t thread) {
    std::vector<uint32_t> found;
    for (size_t k = 0; k < tree.child_count(node); ++k) {
      const size_t child = tree.first_child(node) + k;
      const float gain = tree.is_leaf(child) ? kLabelGain : kBranchGain;
      find_largest(tree, centroids, child, largest[thread], found);
      for (const uint32_t feature : std::exchange(found, {})) {
        const float value = std::exchange(largest[thread][feature], 0);
        const auto row = std::ranges::lower_bound(rows[node], feature);
        if (*row == feature) table[&*row - rows.ids.data()][k] += gain * value;
      }
    }
  });
}

}  // namespace wordkiln
