#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// Some rows of a height x cols matrix: the form in which gradients travel. Repeated ids add.
template <class T>
struct RowList {
  size_t height = 0;
  size_t cols = 0;
  std::vector<int64_t> ids;
  std::vector<T> values;  // a row for each id

  MatrixView<T> rows() { return {values.data(), ids.size(), cols}; }
  MatrixView<const T> rows() const { return {values.data(), ids.size(), cols}; }
};

// Where each of `ids` stands in `ascending`, which must hold them all.
std::vector<int64_t> places_in(std::span<const int64_t> ascending, std::span<const int64_t> ids);

// These take float, double and BFloat16, which is summed as float and rounded once.

// One list with ascending, unique ids, whose values are summed in the order given. Empty lists
// are ignored; the others must agree in shape.
template <class T>
RowList<T> merge(std::span<const RowList<T>> lists);
template <class T>
RowList<T> merge(const RowList<T>& list) {
  return merge<T>({&list, 1});
}

// dense[id] += row, for each entry.
template <class T>
void add_to_dense(const RowList<T>& list, MatrixView<T> dense);
// The same after zeroing `dense`.
template <class T>
void to_dense(const RowList<T>& list, MatrixView<T> dense);

}  // namespace wordkiln
