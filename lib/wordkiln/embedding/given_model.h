#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "wordkiln/base/matrix.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// Rows of a table for each word: those of word i are from rows[offsets[i]] to rows[offsets[i + 1]].
struct RowLists {
  std::span<const uint64_t> offsets;
  std::span<const uint32_t> rows;
};

// What makes a model one of doc2vec.
struct GivenDocuments {
  DocMode mode;
  MatrixView<float> table;
  RowLists rows_of_records;      // a record of the text may have any number
  std::span<const float> rates;  // as `GivenModel::input_rates`
};

// Word vectors whose vocabulary and weights their owner keeps. Each loss that has a table is used.
// Rows that are about in order of use train fastest.
struct GivenModel {
  // For each word. Negatives are drawn by the counts.
  std::span<const uint64_t> counts;
  std::span<const double> keep_chances;  // under subsampling

  MatrixView<float> input;
  RowLists word_rows;  // whose mean is a word's vector; empty if that is just its own row
  std::span<const float> input_rates;  // if any, each input row's steps are multiplied by its own

  MatrixView<float> output;  // for negative sampling
  float score_offset = 0;    // added to each of its scores

  MatrixView<float> nodes;             // for a hierarchical sigmoid
  RowLists paths;                      // from the root
  std::span<const uint8_t> path_bits;  // what each of a path's nodes is to predict

  std::optional<GivenDocuments> documents;
};

struct GivenRun {
  bool skipgram = true;  // or else CBOW
  size_t window = 5;
  bool shrinks_windows = true;  // whether each word draws a radius up to `window`
  size_t negatives = 5;
  double noise_exponent = 0.75;
  size_t epochs = 1;
  double first_rate = 0.025;  // it falls linearly
  double last_rate = 0;
  double peak_rate = 0;  // if it is higher: that of a longer schedule which this run is part of
  bool is_pretrained = false;  // whether a word may be better trained than its count tells
  bool measures_loss = false;
  uint64_t seed = 1;
};

}  // namespace wordkiln
