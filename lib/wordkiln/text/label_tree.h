#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"

namespace wordkiln {

// A tree with the labels as its leaves, in which similar labels are close. The root is node 0, and
// a node's children have consecutive numbers, higher than its own.
struct LabelTree {
  static constexpr uint32_t kInner = UINT32_MAX;

  // The children of node n run from first_child[n] up to first_child[n + 1].
  std::vector<uint32_t> first_child;
  std::vector<uint32_t> labels;  // for each node, its label or kInner

  size_t size() const { return labels.size(); }
  size_t child_count(size_t node) const { return first_child[node + 1] - first_child[node]; }
  // The most children that a node has.
  size_t width() const;
  // The most inner nodes on a path.
  size_t depth() const;
  // The root's is 0.
  std::vector<uint32_t> parents() const;
  // The node of each label.
  std::vector<uint32_t> leaves() const;

  // Throws Error unless this is a tree in which each of `label_count` labels is one leaf.
  void check(size_t label_count) const;
};

// For each label, the direction of the sum of its examples' feature vectors.
IdGroups label_centroids(const Examples& examples, const FeatureSpace& space, size_t labels,
                         size_t threads);

// Clusters labels by balanced spherical k-means, as Parabel does, into the shallowest tree whose
// nodes have at most `most_children`. The result does not depend on `threads`.
LabelTree cluster_labels(const IdGroups& centroids, size_t most_children, uint64_t seed,
                         size_t threads);

}  // namespace wordkiln
