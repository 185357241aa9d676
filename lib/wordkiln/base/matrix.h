#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <type_traits>

#include "wordkiln/base/memory.h"

namespace wordkiln {

// A row-major matrix that something else owns. Rows start `stride` elements apart.
template <class T>
struct MatrixView {
  T* data = nullptr;
  size_t rows = 0;
  size_t cols = 0;
  size_t stride = cols;

  T* operator[](size_t index) const { return data + index * stride; }
  std::span<T> row(size_t index) const { return {(*this)[index], cols}; }
  MatrixView slice(size_t first_row, size_t count) const {
    return {(*this)[first_row], count, cols, stride};
  }
  operator MatrixView<const T>() const requires(!std::is_const_v<T>) {
    return {data, rows, cols, stride};
  }
};

template <class T>
void fill_zeros(MatrixView<T> matrix) {
  for (size_t i = 0; i < matrix.rows; ++i) std::fill_n(matrix[i], matrix.cols, T{});
}

template <class T>
void copy_rows(std::type_identity_t<MatrixView<const T>> from, MatrixView<T> to) {
  for (size_t i = 0; i < from.rows; ++i) std::copy_n(from[i], from.cols, to[i]);
}

// A zero-filled matrix whose rows are padded with zeros to whole cache lines.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(size_t rows, size_t cols)
      : rows_(rows), cols_(cols), buffer_(rows, stride_for(cols) * sizeof(T)) {}

  static constexpr size_t stride_for(size_t cols) { return round_up(cols, kCacheLine / sizeof(T)); }

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  size_t stride() const { return stride_for(cols_); }

  MatrixView<T> view() { return {static_cast<T*>(buffer_.data()), rows_, cols_, stride()}; }
  MatrixView<const T> view() const {
    return {static_cast<const T*>(buffer_.data()), rows_, cols_, stride()};
  }
  T* operator[](size_t index) { return view()[index]; }
  const T* operator[](size_t index) const { return view()[index]; }

  Matrix clone() const {
    Matrix copy(rows_, cols_);
    copy_rows(view(), copy.view());
    return copy;
  }

 private:
  size_t rows_ = 0;
  size_t cols_ = 0;
  AlignedBuffer buffer_;
};

}  // namespace wordkiln
