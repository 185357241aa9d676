#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/losses/class_tree.h"

namespace wordkiln {

// A full binary tree by its links, which is how a model stores and searches it. Vertices are the
// inner nodes, from the root at 0, and then the classes. A node comes before its children.
class Branches {
 public:
  // children[2 * node + bit] is a vertex. Throws Error unless they make such a tree.
  explicit Branches(std::vector<uint32_t> children);
  explicit Branches(const ClassTree& tree);

  const std::vector<uint32_t>& children() const { return children_; }
  size_t nodes() const { return children_.size() / 2; }
  uint32_t child(size_t node, bool bit) const { return children_[2 * node + bit]; }

  // Calls visit(node, bit) for each step of a class's path, from its leaf to the root.
  template <class Visit>
  void climb(size_t id, const Visit& visit) const {
    for (size_t vertex = nodes() + id; vertex != 0; vertex = links_[vertex] / 2) {
      visit(links_[vertex] / 2, links_[vertex] % 2 != 0);
    }
  }

  ClassTree paths() const;
  // For each node, the logit at which the tree gives each class its share of `counts`, all above 0.
  std::vector<float> prior_logits(std::span<const uint64_t> counts) const;

 private:
  std::vector<uint32_t> children_;
  std::vector<uint32_t> links_;  // each vertex's place in `children_`
};

// A tree over more classes than `known` has. Class c is class places[c] of `known`, or is new if
// that is UINT32_MAX. A new root parts the old tree from a Huffman tree of the new classes, so the
// old nodes keep their order and come last.
ClassTree extend_tree(const ClassTree& known, std::span<const uint32_t> places,
                      std::span<const uint64_t> counts);

}  // namespace wordkiln
