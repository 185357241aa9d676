#include "wordkiln/kernels/embedding.h"

#include <algorithm>

#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kernels/checks.h"

namespace wordkiln {
namespace {

// After this no id is kNoPadding, so ids can simply be compared with `padding`.
void check_ids(const Ids& ids, size_t height, int64_t padding) {
  ids.check("the ids", ids.shape);
  if (padding != kNoPadding) check_index("the padding index", padding, height);
  for (const int64_t id : ids.values) check_index("id", id, height);
}

template <class T, class RowOf>
Array<T> copy_rows_of(const Ids& ids, size_t cols, int64_t padding, RowOf row_of) {
  Shape shape = ids.shape;
  shape.push_back(cols);
  auto out = Array<T>::zeros(shape);
  const MatrixView<T> rows = out.matrix();
  for (size_t i = 0; i < rows.rows; ++i) {
    if (ids.values[i] != padding) std::copy_n(row_of(ids.values[i]), cols, rows[i]);
  }
  return out;
}

}  // namespace

int64_t resolve_padding(std::optional<int64_t> padding, size_t height) {
  if (!padding) return kNoPadding;
  const auto rows = static_cast<int64_t>(height);
  if (*padding < -rows || *padding >= rows) {
    throw Error("the padding index {} is outside [{}, {})", *padding, -rows, rows);
  }
  return *padding < 0 ? rows + *padding : *padding;
}

template <class T>
Array<T> lookup(MatrixView<const T> table, const Ids& ids, int64_t padding) {
  check_ids(ids, table.rows, padding);
  return copy_rows_of<T>(ids, table.cols, padding, [&](int64_t id) { return table[id]; });
}

template <class T>
Array<T> lookup(const RowSparseMatrix<T>& table, const Ids& ids, int64_t padding) {
  check_ids(ids, table.height(), padding);
  return copy_rows_of<T>(ids, table.cols(), padding,
                         [&](int64_t id) { return table.stored_row(id); });
}

template <class T>
RowList<T> lookup_gradient(size_t height, size_t cols, const Ids& ids, const Array<T>& upstream,
                           int64_t padding) {
  check_ids(ids, height, padding);
  upstream.check("the upstream gradient", upstream.shape);
  check_size("the upstream gradient", upstream.values.size(), ids.values.size() * cols);
  RowList<T> gradient{height, cols};
  for (size_t i = 0; i < ids.values.size(); ++i) {
    if (ids.values[i] == padding) continue;
    const T* row = upstream.values.data() + i * cols;
    gradient.ids.push_back(ids.values[i]);
    gradient.values.insert(gradient.values.end(), row, row + cols);
  }
  return gradient;
}

#define WORDKILN_INSTANTIATE(T)                                             \
  template Array<T> lookup(MatrixView<const T>, const Ids&, int64_t);       \
  template Array<T> lookup(const RowSparseMatrix<T>&, const Ids&, int64_t); \
  template RowList<T> lookup_gradient(size_t, size_t, const Ids&, const Array<T>&, int64_t);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)
WORDKILN_INSTANTIATE(BFloat16)

}  // namespace wordkiln
