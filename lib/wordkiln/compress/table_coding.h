#pragma once

#include "wordkiln/base/context.h"
#include "wordkiln/model/weight_table.h"

namespace wordkiln {

// How a table is to be quantised.
struct Coding {
  // The columns that share a byte, which picks one of 256 learned centroids. 0 gives each column a
  // byte of its own on an even scale.
  size_t piece_width = 0;
  // Whether each row has a byte for its size. A `piece_width` of 0 needs it.
  bool scales = true;
};

// The result does not depend on the threads. Its scale number 0 is 0. Throws Error if a weight is
// not finite.
CodedTable encode_table(const WeightTable& table, Coding coding, const Context& context);

// A table with the shapes that `encode_table` would give it and no data, to measure a file with.
CodedTable outline_of_table(size_t rows, size_t cols, Coding coding);

// The length of each row.
std::vector<float> row_norms(const WeightTable& table, const Context& context);

}  // namespace wordkiln
