#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/array.h"
#include "wordkiln/kernels/row_list.h"

// What the hierarchical sigmoid, the sampled logits and the logistic loss have in common: the
// logits of some rows of an output table, and their gradients.
namespace wordkiln {

// The logit of row r for example i is weights[r] . x[i] + bias[r].
template <class T>
struct LinearLayer {
  MatrixView<const T> x;
  MatrixView<const T> weights;
  std::span<const T> bias;  // optional
};

template <class T>
struct LayerGradients {
  Array<T> x;
  // Exactly the rows that were used, ascending. `to_dense` gives the dense form.
  RowList<T> weights;
  std::vector<T> used_bias;  // one for each of weights.ids

  // The bias gradient, with an entry for every row of the table.
  std::vector<T> bias() const {
    std::vector<T> dense(weights.height);
    for (size_t k = 0; k < used_bias.size(); ++k) dense[weights.ids[k]] = used_bias[k];
    return dense;
  }
};

// The rows to score. Ids may repeat.
struct RowSelection {
  std::vector<size_t> offsets{0};  // example i has own[offsets[i]] up to own[offsets[i + 1]]
  std::vector<int64_t> own;
  std::vector<int64_t> shared;  // by all examples
};

// A number for each selected pair of a row and an example.
template <class T>
struct SelectedValues {
  std::vector<T> own;
  Array<T> shared;  // a row for each shared id, a column for each example

  static SelectedValues zeros(const RowSelection& rows) {
    return {std::vector<T>(rows.own.size()),
            Array<T>::zeros({rows.shared.size(), rows.offsets.size() - 1})};
  }
};

template <class T>
SelectedValues<T> selected_logits(const LinearLayer<T>& layer, const RowSelection& rows);

// `deltas` is the gradient at those logits.
template <class T>
LayerGradients<T> selected_gradients(const LinearLayer<T>& layer, const RowSelection& rows,
                                     const SelectedValues<T>& deltas);

}  // namespace wordkiln
