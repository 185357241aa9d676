#pragma once

#include <cstddef>

#include "wordkiln/kernels/array.h"
#include "wordkiln/kernels/linear_layer.h"
#include "wordkiln/kernels/log_uniform.h"

// The logits of each row's true labels and of some sampled classes, corrected by -ln Q so that a
// softmax over them estimates the gradient of the softmax over all classes.
namespace wordkiln {

// For N rows with T labels each, and S negatives. Fill it yourself for custom samples.
template <class T>
struct Samples {
  Ids labels;  // N x T
  Ids ids;     // N x (T + S): a row's labels, then its negatives
  Array<T> q;  // N x (T + S)
  // A negative that is one of its row's labels gets the logit -kHuge and no gradient.
  bool remove_hits = true;

  // N x T: the columns that hold the labels.
  Ids true_columns() const;
  // N x (T + S): the soft labels of the softmax loss, 1/T on each true column.
  Array<T> targets() const;
};

template <class T>
Samples<T> make_samples(const Ids& labels, const Negatives& negatives);

// From the logits of all classes, N x C.
template <class T>
Array<T> sampled_logits(const Array<T>& logits, const Samples<T>& samples);
template <class T>
Array<T> sampled_logits_gradient(size_t classes, const Samples<T>& samples,
                                 const Array<T>& upstream);

// The gathered form computes only the logits that it needs, at a cost that does not depend on C.
template <class T>
Array<T> sampled_logits(const LinearLayer<T>& layer, const Samples<T>& samples);
template <class T>
LayerGradients<T> sampled_logits_gradients(const LinearLayer<T>& layer, const Samples<T>& samples,
                                           const Array<T>& upstream);

}  // namespace wordkiln
