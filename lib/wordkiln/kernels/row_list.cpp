#include "wordkiln/kernels/row_list.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/row_index.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

template <class T>
void check_list(const RowList<T>& list, size_t height, size_t cols) {
  check_shape("a row list", list.height, list.cols, height, cols);
  check_size("a row list's values", list.values.size(), list.ids.size() * cols);
  for (const int64_t id : list.ids) check_index("row", id, height);
}

// Adds row k of `values` to row places[k] of `sums`, in order.
template <class T>
void add_rows(MatrixView<const T> values, std::span<const int64_t> places, MatrixView<T> sums) {
  const VectorOps<T>& ops = vector_ops<T>();
  for (size_t k = 0; k < places.size(); ++k) ops.add_scaled(sums.row(places[k]), 1, values[k]);
}

void add_rows(MatrixView<const BFloat16> values, std::span<const int64_t> places,
              MatrixView<BFloat16> sums) {
  std::vector<int64_t> used(places.begin(), places.end());
  sort_unique(used);
  Matrix<float> wide(used.size(), sums.cols);
  for (size_t u = 0; u < used.size(); ++u) {
    std::ranges::transform(sums.row(used[u]), wide[u], &BFloat16::widen);
  }
  const std::vector<int64_t> wide_places = places_in(used, places);
  for (size_t k = 0; k < places.size(); ++k) {
    for (size_t d = 0; d < sums.cols; ++d) wide[wide_places[k]][d] += values[k][d].widen();
  }
  for (size_t u = 0; u < used.size(); ++u) {
    std::ranges::transform(wide.view().row(u), sums[used[u]], BFloat16::narrow);
  }
}

template <class T>
RowList<T> concatenate(std::span<const RowList<T>> lists) {
  if (lists.empty()) throw Error("merging needs at least 1 row list, but was given 0");
  RowList<T> all{lists[0].height, lists[0].cols};
  for (const RowList<T>& list : lists) {
    if (list.ids.empty()) continue;
    if (all.ids.empty()) all = {list.height, list.cols};
    check_list(list, all.height, all.cols);
    all.ids.insert(all.ids.end(), list.ids.begin(), list.ids.end());
    all.values.insert(all.values.end(), list.values.begin(), list.values.end());
  }
  return all;
}

}  // namespace

std::vector<int64_t> places_in(std::span<const int64_t> ascending, std::span<const int64_t> ids) {
  std::vector<int64_t> places(ids.size());
  for (size_t k = 0; k < ids.size(); ++k) {
    places[k] = std::lower_bound(ascending.begin(), ascending.end(), ids[k]) - ascending.begin();
  }
  return places;
}

template <class T>
RowList<T> merge(std::span<const RowList<T>> lists) {
  const RowList<T> all = concatenate(lists);
  RowList<T> merged{all.height, all.cols, all.ids};
  sort_unique(merged.ids);
  merged.values.resize(merged.ids.size() * merged.cols);
  add_rows(all.rows(), places_in(merged.ids, all.ids), merged.rows());
  return merged;
}

template <class T>
void add_to_dense(const RowList<T>& list, MatrixView<T> dense) {
  check_list(list, dense.rows, dense.cols);
  add_rows(list.rows(), list.ids, dense);
}

template <class T>
void to_dense(const RowList<T>& list, MatrixView<T> dense) {
  check_list(list, dense.rows, dense.cols);
  fill_zeros(dense);
  add_rows(list.rows(), list.ids, dense);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define WORDKILN_INSTANTIATE(T)                                 \
  template RowList<T> merge(std::span<const RowList<T>>);       \
  template void add_to_dense(const RowList<T>&, MatrixView<T>); \
  template void to_dense(const RowList<T>&, MatrixView<T>);
// NOLINTEND(bugprone-macro-parentheses)
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)
WORDKILN_INSTANTIATE(BFloat16)

}  // namespace wordkiln
