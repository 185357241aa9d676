#include "wordkiln/kernels/sparse_product.h"

#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/checks.h"

namespace wordkiln {
namespace {

template <class T>
void check_csr(const SparseView<T>& a) {
  if (a.layout != SparseLayout::csr) {
    throw Error("the sparse matrix is {}, but must be CSR",
                a.layout == SparseLayout::csc ? "CSC" : "dense");
  }
  check_offsets(a.offsets, a.rows, a.columns.size());
  if (!a.values.empty()) check_size("the values", a.values.size(), a.columns.size());
  for (const uint32_t column : a.columns) check_index("column", column, a.cols);
}

template <class T>
void check_product(const SparseView<T>& a, Operand<const T> b, Operand<T> c, SparseProduct how) {
  if (how.beta != 0 && how.beta != 1) throw Error("beta is {}, but must be 0 or 1", how.beta);
  if (how.transpose_b || how.transpose_c) {
    throw Error("{} is transposed, but only A may be", how.transpose_b ? "B" : "C");
  }
  if (b.sparse != nullptr && b.sparse == c.sparse) throw Error("B and C must be two matrices");
  check_csr(a);
  check_shape("B", b.rows(), b.cols(), how.transpose_a ? a.rows : a.cols, b.cols());
  check_shape("C", c.rows(), c.cols(), how.transpose_a ? a.cols : a.rows, b.cols());
}

// The rows of `a` that have entries. The others must not touch a row-sparse operand.
template <class T>
std::vector<uint32_t> used_rows(const SparseView<T>& a) {
  check_index("the number of rows", a.rows, RowIndex::kAbsent);
  std::vector<uint32_t> rows;
  for (uint32_t i = 0; i < a.rows; ++i) {
    if (a.offsets[i] < a.offsets[i + 1]) rows.push_back(i);
  }
  return rows;
}

template <class T>
std::vector<T*> fetch_rows(Operand<T> matrix, std::span<const uint32_t> ids) {
  std::vector<std::remove_const_t<T>*> stored;
  if (matrix.sparse) matrix.sparse->fetch(ids, stored);
  std::vector<T*> rows(ids.size());
  for (size_t k = 0; k < ids.size(); ++k)
    rows[k] = matrix.sparse ? stored[k] : matrix.dense[ids[k]];
  return rows;
}

template <class T>
bool forgets_rows(Operand<T> c, double beta) {
  return beta == 0 && c.sparse && c.sparse->variant() == RowVariant::auto_grow &&
         c.sparse->shared_index().use_count() == 1;
}

}  // namespace

template <class T>
void declare_columns(const SparseView<T>& matrix, RowIndex& index) {
  check_csr(matrix);
  index.declare(matrix.columns);
}

template <class T>
void sparse_product(const SparseView<T>& a, std::type_identity_t<Operand<const T>> b,
                    std::type_identity_t<Operand<T>> c, SparseProduct how) {
  check_product(a, b, c, how);
  const std::vector<uint32_t> rows = used_rows(a);
  const std::span<const uint32_t> b_ids = how.transpose_a ? rows : a.columns;
  const std::span<const uint32_t> c_ids = how.transpose_a ? a.columns : rows;
  if (c.sparse) c.sparse->check_fetch(c_ids, forgets_rows(c, how.beta));

  const std::vector<const T*> b_rows = fetch_rows(b, b_ids);
  if (forgets_rows(c, how.beta)) c.sparse->clear();
  const std::vector<T*> c_rows = fetch_rows(c, c_ids);
  if (how.beta == 0) fill_zeros(c.sparse ? c.sparse->slots() : c.dense);

  const std::vector<T> ones(a.values.empty() ? a.columns.size() : 0, 1);
  const T* values = a.values.empty() ? ones.data() : a.values.data();
  const VectorOps<T>& ops = vector_ops<T>();
  for (size_t k = 0; k < rows.size(); ++k) {
    const size_t first = a.offsets[rows[k]];
    const size_t entries[] = {0, a.offsets[rows[k] + 1] - first};
    if (how.transpose_a) {
      ops.spread_groups({b_rows[k], 1, b.cols()}, entries, &c_rows[first], values + first);
    } else {
      ops.sum_groups({c_rows[k], 1, c.cols()}, entries, &b_rows[first], values + first);
    }
  }
}

#define WORDKILN_INSTANTIATE(T)                                   \
  template void declare_columns(const SparseView<T>&, RowIndex&); \
  template void sparse_product(const SparseView<T>&, Operand<const T>, Operand<T>, SparseProduct);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
