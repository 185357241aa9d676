#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// What the encoders of a classifier share.
struct RecordEncoding {
  const Examples* examples;
  const FeatureSpace* space;
  size_t block_size = 1;
  double dropout = 0;  // the chance that a feature is left out of a visit
  uint64_t seed = 0;
  std::span<const float> rates;  // of each feature and the bias; see optim/row_rates.h
  // For a loss that takes no shares: each visit draws one label by them, which has the same
  // expected gradient.
  bool draws_labels = false;
  double pooled_weight = 0;  // see Featurizer
};

// Enough records to settle the weights that most of them share: see Plan::serial_steps.
inline constexpr uint64_t kSerialVisits = 8192;

// An epoch is a fresh shuffle of all visits, cut into chunks of this many.
size_t visits_per_chunk(size_t visits);
std::vector<uint64_t> chunk_sizes(size_t visits);

// Each example is the sum of its features' rows, and its targets are its labels. `encoding` and
// `visits` must outlive the result.
std::unique_ptr<Encoder> make_record_encoder(const RecordEncoding& encoding,
                                             std::span<const Visit> visits, RowAccess& table);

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

// Each example is a record at one node, and its targets count among that node's children.
std::unique_ptr<Encoder> make_node_encoder(const RecordEncoding& encoding,
                                           const NodeProblems& problems, RowAccess& table);

}  // namespace wordkiln
