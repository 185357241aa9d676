#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/kernels/array.h"
#include "wordkiln/kernels/linear_layer.h"

// The weighted logistic loss on rows that a block shares: negative sampling and one-vs-all.
namespace wordkiln {

// `targets` and `weights` have a row for each example and a column for each id.
template <class T>
struct LogisticTerms {
  std::vector<int64_t> ids;  // repeats add
  Array<T> targets;          // in [0, 1]
  Array<T> weights;          // 0 or more; 0 masks a pair
};

template <class T>
struct LogisticOutput {
  std::vector<T> loss;  // of each example
  Array<T> z;           // in the shape of the targets
};

template <class T>
LogisticOutput<T> logistic(const LinearLayer<T>& layer, const LogisticTerms<T>& terms);

template <class T>
LayerGradients<T> logistic_gradients(const LinearLayer<T>& layer, const LogisticTerms<T>& terms,
                                     const Array<T>& z,
                                     std::type_identity_t<std::span<const T>> upstream);

}  // namespace wordkiln
