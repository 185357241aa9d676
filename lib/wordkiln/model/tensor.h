#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

enum class ElementType { u8, i8, u16, bf16, u32, f32, u64, f64 };

size_t element_bytes(ElementType type);

template <class T>
constexpr ElementType element_type_of() {
  if constexpr (std::is_same_v<T, uint8_t>)
    return ElementType::u8;
  else if constexpr (std::is_same_v<T, int8_t>)
    return ElementType::i8;
  else if constexpr (std::is_same_v<T, uint16_t>)
    return ElementType::u16;
  else if constexpr (std::is_same_v<T, uint32_t>)
    return ElementType::u32;
  else if constexpr (std::is_same_v<T, float>)
    return ElementType::f32;
  else if constexpr (std::is_same_v<T, uint64_t>)
    return ElementType::u64;
  else {
    static_assert(std::is_same_v<T, double>);
    return ElementType::f64;
  }
}

// A read-only list or matrix of a model, in memory or in a mapped file. Copies share the data.
struct Tensor {
  ElementType type = ElementType::f32;
  std::vector<size_t> shape;  // {length} or {rows, columns}
  size_t stride = 0;          // elements from one row of a matrix to the next
  const void* data = nullptr;
  std::shared_ptr<const void> owner;

  // The caller keeps the view's memory alive, unless it passes an owner.
  template <class T>
  static Tensor of(MatrixView<const T> view, std::shared_ptr<const void> owner = {}) {
    return {element_type_of<T>(), {view.rows, view.cols}, view.stride, view.data, std::move(owner)};
  }
  template <class T>
  static Tensor of(Matrix<T> matrix) {
    auto held = std::make_shared<const Matrix<T>>(std::move(matrix));
    return of<T>(held->view(), held);
  }
  template <class T>
  static Tensor of(std::vector<T> list) {
    auto held = std::make_shared<const std::vector<T>>(std::move(list));
    return {element_type_of<T>(), {held->size()}, 1, held->data(), held};
  }

  // These throw Error if the tensor has another type or rank.
  template <class T>
  MatrixView<const T> matrix() const {
    expect(element_type_of<T>(), 2);
    return {static_cast<const T*>(data), shape[0], shape[1], stride};
  }
  template <class T>
  std::span<const T> list() const {
    expect(element_type_of<T>(), 1);
    return {static_cast<const T*>(data), shape[0]};
  }

 private:
  void expect(ElementType wanted_type, size_t wanted_rank) const;
};

}  // namespace wordkiln
