#pragma once

#include "wordkiln/model/model.h"

namespace wordkiln {

// How an embedding run trains, beyond its options. Rows that are trained further, from a checkpoint
// or an initial model, keep the meaning that they were trained with.
struct EmbeddingMethod {
  // A rate for each row, visits in pieces, and a tree of the words that subsampling keeps. It is
  // false only for a run that began in version 0.1.1.
  bool adaptive = true;
  double lr = 0;
  double highest_row_rate = 1;  // as a multiple of `lr`
  // What negative sampling adds to every score, so that no time goes on learning it.
  float score_offset = 0;

  void record_in(Model& model) const;
};

// As a multiple of `lr`.
double highest_row_rate(const Options& options, double lr, bool is_pretrained);

float score_offset_of(const Model& model);

EmbeddingMethod choose_method(const Options& options, const Model* initial);

}  // namespace wordkiln
