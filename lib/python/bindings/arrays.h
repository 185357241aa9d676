// NumPy arrays over the library's memory.

#pragma once

#include "bindings.h"

#include <nanobind/ndarray.h>

#include <initializer_list>
#include <memory>
#include <utility>
#include <vector>

namespace wordkiln::python {

template <class T>
using Array = nb::ndarray<nb::numpy, T>;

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
