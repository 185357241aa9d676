#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/examples.h"
#include "wordkiln/text/features.h"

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

// Each example is the sum of its features' rows, and its targets are its labels. `encoding` and
// `visits` must outlive the result.
std::unique_ptr<Encoder> make_record_encoder(const RecordEncoding& encoding,
                                             std::span<const Visit> visits, RowAccess& table);

struct NodeProblems;

// Each example is a record at one node, and its targets count among that node's children.
std::unique_ptr<Encoder> make_node_encoder(const RecordEncoding& encoding,
                                           const NodeProblems& problems, RowAccess& table);

}  // namespace wordkiln
