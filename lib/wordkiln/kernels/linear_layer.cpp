#include "wordkiln/kernels/linear_layer.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/row_index.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

template <class T>
void check_selection(const LinearLayer<T>& layer, const RowSelection& rows) {
  check_shape("the weights", layer.weights, layer.weights.rows, layer.x.cols);
  if (!layer.bias.empty()) check_size("the bias", layer.bias.size(), layer.weights.rows);
  check_offsets(rows.offsets, layer.x.rows, rows.own.size());
  for (const int64_t id : rows.own) check_index("row", id, layer.weights.rows);
  for (const int64_t id : rows.shared) check_index("row", id, layer.weights.rows);
}

template <class T>
std::vector<T*> row_pointers(MatrixView<T> matrix, const std::vector<int64_t>& ids) {
  std::vector<T*> rows;
  rows.reserve(ids.size());
  for (const int64_t id : ids) rows.push_back(matrix[id]);
  return rows;
}

template <class T>
LayerGradients<T> zero_gradients(const LinearLayer<T>& layer, const RowSelection& rows) {
  RowList<T> weights{layer.weights.rows, layer.weights.cols, rows.own};
  weights.ids.insert(weights.ids.end(), rows.shared.begin(), rows.shared.end());
  sort_unique(weights.ids);
  weights.values.resize(weights.ids.size() * weights.cols);
  std::vector<T> bias(weights.ids.size());
  return {Array<T>::zeros({layer.x.rows, layer.x.cols}), std::move(weights), std::move(bias)};
}

}  // namespace

template <class T>
SelectedValues<T> selected_logits(const LinearLayer<T>& layer, const RowSelection& rows) {
  check_selection(layer, rows);
  auto z = SelectedValues<T>::zeros(rows);
  const MatrixView<T> shared = z.shared.matrix();
  const VectorOps<T>& ops = vector_ops<T>();
  ops.dot_groups(layer.x, rows.offsets, row_pointers(layer.weights, rows.own).data(), z.own.data());
  ops.dot_shared(layer.x, row_pointers(layer.weights, rows.shared).data(), shared);
  if (layer.bias.empty()) return z;

  for (size_t e = 0; e < rows.own.size(); ++e) z.own[e] += layer.bias[rows.own[e]];
  for (size_t j = 0; j < shared.rows; ++j) {
    for (T& logit : shared.row(j)) logit += layer.bias[rows.shared[j]];
  }
  return z;
}

template <class T>
LayerGradients<T> selected_gradients(const LinearLayer<T>& layer, const RowSelection& rows,
                                     const SelectedValues<T>& deltas) {
  check_selection(layer, rows);
  check_size("the own rows' deltas", deltas.own.size(), rows.own.size());
  deltas.shared.check("the shared rows' deltas", {rows.shared.size(), layer.x.rows});
  const MatrixView<const T> shared = deltas.shared.matrix();
  LayerGradients<T> gradients = zero_gradients(layer, rows);

  const VectorOps<T>& ops = vector_ops<T>();
  ops.sum_groups(gradients.x.matrix(), rows.offsets, row_pointers(layer.weights, rows.own).data(),
                 deltas.own.data());
  ops.sum_shared(gradients.x.matrix(), row_pointers(layer.weights, rows.shared).data(), shared);

  const std::vector<int64_t> own_at = places_in(gradients.weights.ids, rows.own);
  const std::vector<int64_t> shared_at = places_in(gradients.weights.ids, rows.shared);
  const MatrixView<T> sums = gradients.weights.rows();
  ops.spread_groups(layer.x, rows.offsets, row_pointers(sums, own_at).data(), deltas.own.data());
  ops.spread_shared(layer.x, row_pointers(sums, shared_at).data(), shared);

  for (size_t e = 0; e < own_at.size(); ++e) gradients.used_bias[own_at[e]] += deltas.own[e];
  for (size_t j = 0; j < shared.rows; ++j) {
    gradients.used_bias[shared_at[j]] += std::accumulate(shared[j], shared[j] + shared.cols, T{0});
  }
  return gradients;
}

#define WORDKILN_INSTANTIATE(T)                                                             \
  template SelectedValues<T> selected_logits(const LinearLayer<T>&, const RowSelection&);   \
  template LayerGradients<T> selected_gradients(const LinearLayer<T>&, const RowSelection&, \
                                                const SelectedValues<T>&);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
