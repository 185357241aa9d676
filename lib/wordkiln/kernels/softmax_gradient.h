#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {

// The labels of one cross-entropy: the classes whose weight is not 0. Hard labels have no `shares`,
// and weigh 1 each.
template <class T>
struct LabelWeights {
  std::span<const uint32_t> classes;
  const T* shares = nullptr;

  T operator[](size_t k) const { return shares == nullptr ? 1 : shares[k]; }
  T total() const {
    T sum = 0;
    for (size_t k = 0; k < classes.size(); ++k) sum += (*this)[k];
    return sum;
  }
};

// Replaces a softmax's probabilities with `scale` times the cross-entropy's gradient at its logits.
template <class T>
void to_softmax_gradient(const VectorOps<T>& ops, std::span<T> probabilities,
                         LabelWeights<T> labels, T scale) {
  if (const T factor = scale * labels.total(); factor != 1) ops.shrink(probabilities, factor, 0);
  for (size_t k = 0; k < labels.classes.size(); ++k)
    probabilities[labels.classes[k]] -= scale * labels[k];
}

}  // namespace wordkiln
