#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// Two examples and a run of rows, with a logistic term between each example and each row.
template <class T>
struct ExamplePair {
  static constexpr size_t kMostRows = 32;

  uint32_t examples[2];  // they may be the same one if the second's weights are all 0
  uint32_t first_row;
  uint32_t rows;
  const T* weights[2];  // of the terms; readable as far as kMostRows
};

// One SGD step on such terms. For each, with j its row and i its example,
//     delta = rate * weight * (labels[j] - sigmoid(x[i] . rows[j] + offset))
// from the rows as they are at the start. Then, pair after pair,
//     change[i] += delta * rows[j]   and   rows[j] += row_rates[j] * delta * x[i].
template <class T>
struct PairedStep {
  static constexpr size_t kMostPairs = 8;

  MatrixView<const T> x;  // its width is a whole number of SIMD vectors
  MatrixView<T> change;
  std::span<const ExamplePair<T>> pairs;
  T* const* rows;
  // One of each for each row. They must be readable as far as kMostRows from a pair's first.
  const T* labels;
  const T* row_rates;
  T offset = 0;
  T rate = 1;
};

}  // namespace wordkiln
