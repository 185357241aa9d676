#pragma once

#include <algorithm>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// Working rows in `storage`, which grows as needed and is reused from block to block.
template <class T>
MatrixView<T> scratch_rows(Matrix<T>& storage, size_t rows, size_t cols) {
  if (storage.rows() < rows || storage.cols() != cols) storage = Matrix<T>(rows, cols);
  return storage.view().slice(0, rows);
}

template <class T>
MatrixView<T> zeroed(Matrix<T>& storage, size_t rows, size_t cols) {
  const MatrixView<T> view = scratch_rows(storage, rows, cols);
  std::fill_n(view.data, rows * view.stride, T{});
  return view;
}

}  // namespace wordkiln
