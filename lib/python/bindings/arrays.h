// NumPy arrays over the library's memory.

#pragma once

#include "bindings.h"

#include <nanobind/ndarray.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "wordkiln/vectors.h"

namespace wordkiln::python {

template <class T>
using Array = nb::ndarray<nb::numpy, T>;

// As arguments.
template <class T>
using List = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using FixedTable = nb::ndarray<const float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const List<T>& list) {
  return {list.data(), list.size()};
}

template <class T, class... Constraints>
MatrixView<T> view_of(const nb::ndarray<T, Constraints...>& table) {
  return {table.data(), table.shape(0), table.shape(1)};
}

// An object that keeps `value` for as long as an array needs it.
template <class T>
nb::capsule owner_of(T value) {
  auto held = std::make_unique<T>(std::move(value));
  nb::capsule owner(held.get(), [](void* last) noexcept { delete static_cast<T*>(last); });
  static_cast<void>(held.release());  // NOLINT(bugprone-unused-return-value): `owner` has it
  return owner;
}

template <class T>
Array<T> to_array(std::vector<T> values, std::initializer_list<size_t> shape) {
  values.reserve(1);  // NumPy takes no null pointer, even for an empty array
  T* data = values.data();
  return {data, shape, owner_of(std::move(values))};
}

template <class T>
Array<T> to_array(std::vector<T> values) {
  const size_t size = values.size();
  return to_array(std::move(values), {size});
}

}  // namespace wordkiln::python
