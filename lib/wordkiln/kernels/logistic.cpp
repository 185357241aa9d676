#include "wordkiln/kernels/logistic.h"

#include <limits>

#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

template <class T>
RowSelection checked_rows(const LogisticTerms<T>& terms, size_t examples) {
  terms.targets.check("the targets", {examples, terms.ids.size()});
  terms.weights.check("the terms' weights", terms.targets.shape);
  for (const T target : terms.targets.values) check_between("target", target, 0, 1);
  for (const T weight : terms.weights.values) {
    check_between("weight", weight, 0, std::numeric_limits<T>::max());
  }
  return {.offsets = std::vector<size_t>(examples + 1), .shared = terms.ids};
}

template <class T>
Array<T> transposed(const Array<T>& array) {
  const MatrixView<const T> from = array.matrix();
  auto to = Array<T>::zeros({from.cols, from.rows});
  for (size_t i = 0; i < from.rows; ++i) {
    for (size_t j = 0; j < from.cols; ++j) to.values[j * from.rows + i] = from[i][j];
  }
  return to;
}

}  // namespace

template <class T>
LogisticOutput<T> logistic(const LinearLayer<T>& layer, const LogisticTerms<T>& terms) {
  const RowSelection rows = checked_rows(terms, layer.x.rows);
  LogisticOutput<T> out{std::vector<T>(layer.x.rows),
                        transposed(selected_logits(layer, rows).shared)};
  for (size_t cell = 0; cell < out.z.values.size(); ++cell) {
    const T weight = terms.weights.values[cell];
    if (weight == 0) continue;
    out.loss[cell / terms.ids.size()] +=
        weight * logistic_loss(out.z.values[cell], terms.targets.values[cell]);
  }
  return out;
}

template <class T>
LayerGradients<T> logistic_gradients(const LinearLayer<T>& layer, const LogisticTerms<T>& terms,
                                     const Array<T>& z,
                                     std::type_identity_t<std::span<const T>> upstream) {
  const RowSelection rows = checked_rows(terms, layer.x.rows);
  z.check("z", terms.targets.shape);
  check_size("the upstream gradient", upstream.size(), layer.x.rows);
  std::vector<T> scales = terms.weights.values;
  for (size_t cell = 0; cell < scales.size(); ++cell) {
    scales[cell] *= upstream[cell / terms.ids.size()];
  }
  Array<T> deltas = z;
  vector_ops<T>().logistic_deltas(deltas.values, terms.targets.values.data(), scales.data());
  return selected_gradients(layer, rows, {.shared = transposed(deltas)});
}

#define WORDKILN_INSTANTIATE(T)                                                                 \
  template LogisticOutput<T> logistic(const LinearLayer<T>&, const LogisticTerms<T>&);          \
  template LayerGradients<T> logistic_gradients(const LinearLayer<T>&, const LogisticTerms<T>&, \
                                                const Array<T>&, std::span<const T>);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
