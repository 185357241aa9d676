#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/text/block.h"

namespace wordkiln {

// A tree whose leaves are the classes. Nodes are numbered breadth first from the root at 0, so a
// node's children have consecutive numbers. Each inner node also has a row of the output table.
class Tree {
 public:
  static constexpr uint32_t kInner = UINT32_MAX;

  Tree() = default;
  // The children of node n run from first_child[n] up to first_child[n + 1], and labels[n] is its
  // class or kInner. Throws Error unless each of `classes` is one leaf.
  Tree(std::vector<uint32_t> first_child, std::vector<uint32_t> labels, size_t classes);
  // A binary tree. links[2 * row + bit] is another row, or the number of rows plus a class. Under
  // the root 0, a row comes before its children. Throws Error unless they make a tree.
  static Tree from_links(std::span<const uint32_t> links, uint32_t root = 0);

  size_t size() const { return labels_.size(); }
  size_t classes() const { return leaves_.size(); }
  size_t rows() const { return size() - classes(); }
  // The most children that a node has, and the most inner nodes on a path.
  size_t width() const;
  size_t depth() const;

  bool is_leaf(size_t node) const { return labels_[node] != kInner; }
  uint32_t label(size_t node) const { return labels_[node]; }
  uint32_t row(size_t node) const { return rows_[node]; }
  uint32_t first_child(size_t node) const { return first_child_[node]; }
  size_t child_count(size_t node) const { return first_child_[node + 1] - first_child_[node]; }
  uint32_t parent(size_t node) const { return parents_[node]; }
  uint32_t leaf(size_t label) const { return leaves_[label]; }

  const std::vector<uint32_t>& first_children() const { return first_child_; }
  const std::vector<uint32_t>& labels() const { return labels_; }

  // The rest is for binary trees, where bit 1, the second child, has probability sigmoid(z).

  // What stands for the node in `links`.
  uint32_t link_to(size_t node) const { return is_leaf(node) ? rows() + label(node) : row(node); }
  std::vector<uint32_t> links() const;

  // Calls visit(row, bit) for each step of a class's path, from its leaf to the root.
  template <class Visit>
  void climb(size_t label, const Visit& visit) const {
    for (size_t node = leaf(label); node != 0; node = parent(node)) {
      visit(row(parent(node)), node != first_child(parent(node)));
    }
  }

  // For each class, the rows on its path (`ids`) and the bit that it takes at each (`values`).
  enum class From { root, leaf };
  IdGroups paths(From start = From::root) const;

  // For each row, the logit at which the tree gives each class its share of `counts`, all above 0.
  std::vector<float> prior_logits(std::span<const uint64_t> counts) const;

 private:
  std::vector<uint32_t> first_child_;
  std::vector<uint32_t> labels_;
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> parents_;
  std::vector<uint32_t> leaves_;
};

}  // namespace wordkiln
