#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/array.h"
#include "wordkiln/kernels/row_list.h"
#include "wordkiln/kernels/row_sparse.h"

// Embedding lookup, for float, double and BFloat16. An id equal to `padding` reads as zeros and
// gets no gradient.
namespace wordkiln {

inline constexpr int64_t kNoPadding = -1;

// A user's padding index, which may count from the end, as the kernels take it.
int64_t resolve_padding(std::optional<int64_t> padding, size_t height);

// A copy of each id's row. The shape is that of `ids`, followed by the table's width.
template <class T>
Array<T> lookup(MatrixView<const T> table, const Ids& ids, int64_t padding = kNoPadding);
// A row that is not stored is an error, whatever the variant.
template <class T>
Array<T> lookup(const RowSparseMatrix<T>& table, const Ids& ids, int64_t padding = kNoPadding);

// The gradient of a height x cols table: an entry for each id but the padding, in their order.
// `upstream` has any shape that flattens to a row for each id.
template <class T>
RowList<T> lookup_gradient(size_t height, size_t cols, const Ids& ids, const Array<T>& upstream,
                           int64_t padding = kNoPadding);
// The same as a dense matrix, which is overwritten.
template <class T>
void lookup_gradient(MatrixView<T> dense, const Ids& ids, const Array<T>& upstream,
                     int64_t padding = kNoPadding) {
  to_dense(lookup_gradient(dense.rows, dense.cols, ids, upstream, padding), dense);
}

}  // namespace wordkiln
