#pragma once

#include <type_traits>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

template <class T>
struct Product {
  bool transpose_a = false;
  bool transpose_b = false;
  T scale = 1;  // of the product
  T keep = 0;   // of what `out` held
};

// out = scale * a b + keep * out, for float and double, on OpenBLAS. It uses the calling thread
// alone, and many threads may call it at once. Throws Error if the shapes do not agree.
template <class T>
void multiply(std::type_identity_t<MatrixView<const T>> a,
              std::type_identity_t<MatrixView<const T>> b, MatrixView<T> out,
              std::type_identity_t<Product<T>> how = {});

}  // namespace wordkiln
