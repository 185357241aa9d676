#pragma once

#include "wordkiln/base/matrix.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

struct Alignment {
  Matrix<float> rotation;  // a row vector times this lies in the target's space
  size_t anchors = 0;      // the words that it was fitted on
  double mean_cosine = 0;  // between their rotated and their target vectors
};

// Orthogonal Procrustes: the rotation that brings `vectors` closest to `target` on the most
// frequent words that both have. Throws Error if they differ in dimension or share no word.
Alignment align(const WordVectors& vectors, const WordVectors& target, const Context& context);

}  // namespace wordkiln
