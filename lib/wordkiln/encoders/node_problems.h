#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/encoders/records.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// Training a label tree. Each inner node is a small linear classifier among its children, which
// learns from the records below it, and so has rows for their features only. A record's examples
// at all nodes together are the hierarchical sigmoid on a custom path: bit 1 for each ancestor of
// its labels, and bit 0 for their siblings.
struct NodeProblems {
  struct Chunk {
    uint32_t node;
    uint32_t first;  // a position in the shuffle of the node's visits
    uint32_t size;
  };

  // Keeps at most about `most_rows` rows, leaving out the features that are rarest at each node.
  // Each visit also goes to its `rivals`: nodes that learn to give it none of their labels.
  NodeProblems(const Tree& label_tree, const RecordEncoding& encoding,
               std::span<const Visit> all_visits, const IdGroups& rivals, size_t most_rows,
               const Context& context);

  // Gives each node rows for these features too.
  void add_rows(std::vector<std::vector<uint32_t>> features);

  // A record is one step, however many nodes it passes.
  uint64_t steps_of(size_t examples) const { return (examples + stops - 1) / stops; }

  const Tree* tree;
  size_t stops;  // about how many nodes a record passes

  std::vector<std::vector<Visit>> visits;  // for each node
  // For each node, its features in ascending order, so that the bias comes last. An entry's
  // position is its row of the table.
  IdGroups rows;
  std::vector<Chunk> chunks;
};

}  // namespace wordkiln
