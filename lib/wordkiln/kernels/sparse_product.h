#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/row_sparse.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

// A caller that learns a matrix's layout at run time passes it on; all but `csr` are refused.
enum class SparseLayout { csr, csc, dense };

// Row i has the entries from offsets[i] up to offsets[i + 1]. Repeated entries add.
template <class T>
struct SparseView {
  size_t rows = 0;
  size_t cols = 0;
  Offsets offsets;
  std::span<const uint32_t> columns;
  std::span<const T> values;  // none for a binary matrix, whose values are all 1
  SparseLayout layout = SparseLayout::csr;
};

// Declares the columns that `matrix` uses: the rows that a product with it will need.
template <class T>
void declare_columns(const SparseView<T>& matrix, RowIndex& index);

// A dense or a row-sparse matrix. T is const for one that is only read.
template <class T>
struct Operand {
  using Sparse = RowSparseMatrix<std::remove_const_t<T>>;

  Operand(MatrixView<T> matrix) : dense(matrix) {}
  Operand(Sparse& matrix) : sparse(&matrix) {}
  size_t rows() const { return sparse ? sparse->height() : dense.rows; }
  size_t cols() const { return sparse ? sparse->cols() : dense.cols; }

  MatrixView<T> dense;
  Sparse* sparse = nullptr;
};

struct SparseProduct {
  double beta = 1;  // 0 or 1
  bool transpose_a = false;
  bool transpose_b = false;  // refused
  bool transpose_c = false;  // refused
};

// c = beta * c + op(a) b. A row-sparse operand is accessed by its variant's rule. Beta 0 zeroes a
// row-sparse `c`, and empties its index too if it is auto-grow and shares that with no other.
template <class T>
void sparse_product(const SparseView<T>& a, std::type_identity_t<Operand<const T>> b,
                    std::type_identity_t<Operand<T>> c, SparseProduct how = {});

}  // namespace wordkiln
