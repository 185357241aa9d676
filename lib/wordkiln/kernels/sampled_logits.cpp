#include "wordkiln/kernels/sampled_logits.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/scalar.h"

namespace wordkiln {
namespace {

void check_labels(const Ids& labels, size_t rows) {
  labels.check("the labels", {rows, std::max<size_t>(labels.cols(), 1)});
}

template <class T>
void check_samples(const Samples<T>& samples, size_t rows, size_t classes) {
  check_labels(samples.labels, rows);
  samples.ids.check("the ids", {rows, std::max(samples.ids.cols(), samples.labels.cols())});
  samples.q.check("Q", samples.ids.shape);
  for (const int64_t id : samples.ids.values) check_index("class", id, classes);
  for (const T q : samples.q.values) check_between("Q", q, 0, INFINITY);
  const MatrixView<const int64_t> labels = samples.labels.matrix();
  const MatrixView<const int64_t> ids = samples.ids.matrix();
  for (size_t i = 0; i < rows; ++i) {
    const auto [label, id] = std::mismatch(labels[i], labels[i] + labels.cols, ids[i]);
    if (label == labels[i] + labels.cols) continue;
    throw Error("row {} starts with id {}, which must be its label {}", i, *id, *label);
  }
}

// Calls visit(i, j, cell) for each column j of each row i, except the hits that are removed.
template <class T, class Visit>
void for_each_kept(const Samples<T>& samples, Visit visit) {
  const MatrixView<const int64_t> labels = samples.labels.matrix();
  const MatrixView<const int64_t> ids = samples.ids.matrix();
  for (size_t i = 0; i < ids.rows; ++i) {
    for (size_t j = 0; j < ids.cols; ++j) {
      const bool hit = j >= labels.cols && std::ranges::count(labels.row(i), ids[i][j]) > 0;
      if (!hit || !samples.remove_hits) visit(i, j, i * ids.cols + j);
    }
  }
}

template <class T, class Logit>
Array<T> corrected(const Samples<T>& samples, Logit logit) {
  Array<T> out{samples.ids.shape, std::vector<T>(samples.ids.values.size(), -kHuge<T>)};
  for_each_kept(samples, [&](size_t i, size_t j, size_t cell) {
    out.values[cell] = tame(logit(i, j) - tame(std::log(samples.q.values[cell])));
  });
  return out;
}

// The samples as rows of a layer. Negatives that all rows have in common become shared rows,
// which are scored by one matrix product.
class Gathering {
 public:
  Gathering(MatrixView<const int64_t> ids, size_t labels)
      : examples_(ids.rows), own_(share_negatives(ids, labels) ? labels : ids.cols) {
    for (size_t i = 0; i < ids.rows; ++i) {
      rows_.own.insert(rows_.own.end(), ids[i], ids[i] + own_);
      rows_.offsets.push_back(rows_.own.size());
    }
    if (ids.rows > 0) rows_.shared.assign(ids[0] + own_, ids[0] + ids.cols);
  }

  const RowSelection& rows() const { return rows_; }

  template <class T>
  T& at(SelectedValues<T>& values, size_t i, size_t j) const {
    return j < own_ ? values.own[i * own_ + j] : values.shared.values[(j - own_) * examples_ + i];
  }

 private:
  static bool share_negatives(MatrixView<const int64_t> ids, size_t labels) {
    for (size_t i = 1; i < ids.rows; ++i) {
      if (!std::equal(ids[i] + labels, ids[i] + ids.cols, ids[0] + labels)) return false;
    }
    return true;
  }

  size_t examples_;
  size_t own_;  // the first columns, in which each example has rows of its own
  RowSelection rows_;
};

}  // namespace

template <class T>
Ids Samples<T>::true_columns() const {
  Ids columns = Ids::zeros(labels.shape);
  for (size_t cell = 0; cell < columns.values.size(); ++cell) {
    columns.values[cell] = static_cast<int64_t>(cell % labels.cols());
  }
  return columns;
}

template <class T>
Array<T> Samples<T>::targets() const {
  auto shares = Array<T>::zeros(ids.shape);
  for (size_t cell = 0; cell < shares.values.size(); ++cell) {
    if (cell % ids.cols() < labels.cols()) shares.values[cell] = T{1} / labels.cols();
  }
  return shares;
}

template <class T>
Samples<T> make_samples(const Ids& labels, const Negatives& negatives) {
  check_labels(labels, labels.rows());
  const MatrixView<const int64_t> rows = labels.matrix();
  const Shape shape{rows.rows, rows.cols + negatives.ids.size()};
  Samples<T> samples{labels, {shape}, {shape}};
  std::vector<int64_t>& ids = samples.ids.values;
  for (size_t i = 0; i < rows.rows; ++i) {
    ids.insert(ids.end(), rows[i], rows[i] + rows.cols);
    ids.insert(ids.end(), negatives.ids.begin(), negatives.ids.end());
  }
  for (const int64_t id : ids) {
    samples.q.values.push_back(static_cast<T>(negatives.expected_count(id)));
  }
  return samples;
}

template <class T>
Array<T> sampled_logits(const Array<T>& logits, const Samples<T>& samples) {
  const MatrixView<const T> z = logits.matrix();
  logits.check("the logits", {z.rows, z.cols});
  check_samples(samples, z.rows, z.cols);
  const MatrixView<const int64_t> ids = samples.ids.matrix();
  return corrected(samples, [&](size_t i, size_t j) { return z[i][ids[i][j]]; });
}

template <class T>
Array<T> sampled_logits_gradient(size_t classes, const Samples<T>& samples,
                                 const Array<T>& upstream) {
  check_samples(samples, samples.labels.rows(), classes);
  upstream.check("the upstream gradient", samples.ids.shape);
  auto gradient = Array<T>::zeros({samples.labels.rows(), classes});
  for_each_kept(samples, [&](size_t i, size_t, size_t cell) {
    gradient.values[i * classes + samples.ids.values[cell]] += upstream.values[cell];
  });
  return gradient;
}

template <class T>
Array<T> sampled_logits(const LinearLayer<T>& layer, const Samples<T>& samples) {
  check_samples(samples, layer.x.rows, layer.weights.rows);
  const Gathering gathering(samples.ids.matrix(), samples.labels.cols());
  SelectedValues<T> z = selected_logits(layer, gathering.rows());
  return corrected(samples, [&](size_t i, size_t j) { return gathering.at(z, i, j); });
}

template <class T>
LayerGradients<T> sampled_logits_gradients(const LinearLayer<T>& layer, const Samples<T>& samples,
                                           const Array<T>& upstream) {
  check_samples(samples, layer.x.rows, layer.weights.rows);
  upstream.check("the upstream gradient", samples.ids.shape);
  const Gathering gathering(samples.ids.matrix(), samples.labels.cols());
  auto deltas = SelectedValues<T>::zeros(gathering.rows());
  for_each_kept(samples, [&](size_t i, size_t j, size_t cell) {
    gathering.at(deltas, i, j) = upstream.values[cell];
  });
  return selected_gradients(layer, gathering.rows(), deltas);
}

#define WORDKILN_INSTANTIATE(T)                                                                 \
  template struct Samples<T>;                                                                   \
  template Samples<T> make_samples(const Ids&, const Negatives&);                               \
  template Array<T> sampled_logits(const Array<T>&, const Samples<T>&);                         \
  template Array<T> sampled_logits_gradient(size_t, const Samples<T>&, const Array<T>&);        \
  template Array<T> sampled_logits(const LinearLayer<T>&, const Samples<T>&);                   \
  template LayerGradients<T> sampled_logits_gradients(const LinearLayer<T>&, const Samples<T>&, \
                                                      const Array<T>&);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
