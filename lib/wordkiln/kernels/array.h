#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/matrix.h"

namespace wordkiln {

using Shape = std::vector<size_t>;

// Throws Error if the count overflows.
size_t element_count(const Shape& shape);
void check_shape(std::string_view what, const Shape& shape, const Shape& expected);

// A row-major array of any rank, as the checked kernels take and return.
template <class T>
struct Array {
  Shape shape;
  std::vector<T> values;

  static Array zeros(const Shape& shape) { return {shape, std::vector<T>(element_count(shape))}; }

  // The array as a matrix whose columns are its last axis.
  MatrixView<T> matrix() { return {values.data(), rows(), cols()}; }
  MatrixView<const T> matrix() const { return {values.data(), rows(), cols()}; }
  size_t cols() const { return shape.empty() ? 1 : shape.back(); }
  size_t rows() const {
    return shape.empty() ? 1 : element_count({shape.begin(), shape.end() - 1});
  }

  // Throws unless the shape is `expected` and the values fill it.
  void check(std::string_view what, const Shape& expected) const {
    check_shape(what, shape, expected);
    if (values.size() == element_count(shape)) return;
    throw Error("the shape of {} needs {} values, but there are {}", what, element_count(shape),
                values.size());
  }
};

using Ids = Array<int64_t>;

// Ids or labels of any integer type, as the kernels take them.
template <std::integral Integer>
Ids widen(const Array<Integer>& ids) {
  for (const Integer id : ids.values) {
    if (std::cmp_greater(+id, INT64_MAX)) throw Error("id {} is above {}", id, INT64_MAX);
  }
  return {ids.shape, {ids.values.begin(), ids.values.end()}};
}

}  // namespace wordkiln
