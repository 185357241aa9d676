#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/classifier/sparse_rows.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// The logits of a label tree's nodes for one feature vector, worked out a level of the search at a
// time. It keeps scratch space, so each thread needs its own copy; copies share the weights.
class NodeLogits {
 public:
  NodeLogits(const Model& model, const Tree& tree);

  const SparseRows& rows() const { return rows_; }

  void start(const IdGroups& vector);
  // Works out the logits of the children of these inner nodes, which are distinct.
  void visit(const Tree& tree, std::span<const uint32_t> parents);
  // For a node that has been visited since `start`.
  std::span<const float> of_children(const Tree& tree, uint32_t parent) const {
    return std::span(logits_).subspan(tree.first_child(parent), tree.child_count(parent));
  }

 private:
  // A common feature has weights at most nodes, and searching its row for each would take most of
  // the time. So it gets a list of where in the row each inner node's children begin. The very
  // commonest get a dense copy instead, which sums as vectors.
  struct Index {
    // For each feature: its row of `dense`; or past those, its list; or kSearched.
    std::vector<uint32_t> place_of;
    std::vector<uint32_t> starts;  // the lists, each with one more entry at its end
    Matrix<uint16_t> dense;
    std::vector<uint32_t> dense_starts;  // the first column of each inner node's children
  };
  struct Dense {
    const uint16_t* weights;
    float value;
  };
  struct Listed {
    const uint32_t* starts;
    SparseRows::Row row;
    float value;
  };
  struct Run {
    const uint32_t* columns;
    const uint16_t* values;
    uint32_t size;
    float value;
  };
  static constexpr uint32_t kSearched = UINT32_MAX;

  static Index make_index(const SparseRows& rows, const Tree& tree);
  void sum_dense(size_t place, std::span<float> sums) const;

  SparseRows rows_;
  std::shared_ptr<const Index> index_;
  size_t list_size_;
  std::vector<Dense> dense_;
  std::vector<Listed> listed_;
  IdGroups others_;
  std::vector<Run> runs_;
  std::vector<float> logits_;  // for each node
};

}  // namespace wordkiln
