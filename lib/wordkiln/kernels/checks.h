#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// The kernels' checks of their arguments. Each throws an Error that names `what`, its value and
// what would have been valid.

[[noreturn]] void throw_out_of_range(std::string_view what, int64_t value, size_t limit);

// Returns `value` if it is in [0, limit).
inline size_t check_index(std::string_view what, int64_t value, size_t limit) {
  if (static_cast<uint64_t>(value) >= limit) throw_out_of_range(what, value, limit);
  return static_cast<size_t>(value);
}

void check_size(std::string_view what, size_t size, size_t expected);
void check_shape(std::string_view what, size_t rows, size_t cols, size_t expected_rows,
                 size_t expected_cols);

template <class T>
void check_shape(std::string_view what, MatrixView<T> matrix, size_t rows, size_t cols) {
  check_shape(what, matrix.rows, matrix.cols, rows, cols);
}

// Checks that `offsets` cut `entries` entries into `groups` groups, as in a CSR matrix.
void check_offsets(std::span<const size_t> offsets, size_t groups, size_t entries);

// Refuses NaN too. `highest` may be infinite.
void check_between(std::string_view what, double value, double lowest, double highest);

}  // namespace wordkiln
