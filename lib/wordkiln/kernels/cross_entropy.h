#pragma once

#include <cstdint>

#include "wordkiln/kernels/array.h"

// Softmax cross-entropy along one axis of an array. Hard labels, the loss and the upstream gradient
// have the input's shape with that axis of size 1. Soft labels have the input's shape, and need
// not sum to 1.
namespace wordkiln {

struct CrossEntropyOptions {
  int axis = -1;
  bool softmax = true;          // false if the input holds probabilities, which are used as given
  int64_t ignore_index = -100;  // a hard label with no loss and no gradient
};

template <class T>
struct CrossEntropyOutput {
  Array<T> probabilities;
  Array<T> loss;
};

// Hard labels are `Ids`; soft ones have the input's type.
template <class Label, class T>
concept LabelFor = std::same_as<Label, int64_t> || std::same_as<Label, T>;

template <class T, LabelFor<T> Label>
CrossEntropyOutput<T> cross_entropy(const Array<T>& input, const Array<Label>& labels,
                                    const CrossEntropyOptions& options = {});

// Sets `gradient`, which may be `probabilities` itself, to the gradient at the input.
template <class T, LabelFor<T> Label>
void cross_entropy_gradient(const Array<T>& probabilities, const Array<Label>& labels,
                            const Array<T>& upstream, Array<T>& gradient,
                            const CrossEntropyOptions& options = {});

}  // namespace wordkiln
