#include "wordkiln/kernels/array.h"

#include <string>

namespace wordkiln {
namespace {

std::string describe(const Shape& shape) {
  std::string text;
  for (const size_t side : shape) text += (text.empty() ? "" : " x ") + std::to_string(side);
  return shape.empty() ? "scalar" : text;
}

}  // namespace

size_t element_count(const Shape& shape) {
  size_t count = 1;
  for (const size_t side : shape) {
    if (__builtin_mul_overflow(count, side, &count)) {
      throw Error("the shape {} has more than {} elements", describe(shape), SIZE_MAX);
    }
  }
  return count;
}

void check_shape(std::string_view what, const Shape& shape, const Shape& expected) {
  if (shape == expected) return;
  throw Error("the shape of {} is {}, but must be {}", what, describe(shape), describe(expected));
}

}  // namespace wordkiln
