#pragma once

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// The orthogonal factors of a = u s v', with their columns in order of falling singular value.
struct SingularVectors {
  Matrix<float> u;
  Matrix<float> v;
};

// Throws Error unless `a` is square.
SingularVectors singular_vectors(MatrixView<const float> a);

}  // namespace wordkiln
