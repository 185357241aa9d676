#pragma once

#include <algorithm>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// Zeroed working rows in `storage`, which grows as needed and is reused from block to block.
template <class T>
MatrixView<T> zeroed(Matrix<T>& storage, size_t rows, size_t cols) {
  if (storage.rows() < rows || storage.cols() != cols) storage = Matrix<T>(rows, cols);
  std::fill_n(storage[0], rows * storage.stride(), T{});
  return storage.view().slice(0, rows);
}

}  // namespace wordkiln
