#include "wordkiln/kernels/hsigmoid.h"

#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/default_tree.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

RowSelection nodes_on(const TreePaths& paths, size_t samples, size_t tree_nodes) {
  const Shape shape{samples, paths.nodes.cols()};
  paths.nodes.check("the table of nodes", shape);
  paths.bits.check("the table of bits", shape);
  const MatrixView<const int64_t> nodes = paths.nodes.matrix();
  RowSelection rows;
  for (size_t i = 0; i < samples; ++i) {
    for (size_t j = 0; j < nodes.cols && nodes[i][j] >= 0; ++j) {
      check_index("node", nodes[i][j], tree_nodes);
      rows.own.push_back(nodes[i][j]);
    }
    rows.offsets.push_back(rows.own.size());
  }
  return rows;
}

// Calls visit(sample, entry, cell) for each step: its place in `rows.own` and in the path tables.
template <class Visit>
void for_each_step(const RowSelection& rows, size_t longest, Visit visit) {
  for (size_t i = 0; i + 1 < rows.offsets.size(); ++i) {
    for (size_t e = rows.offsets[i]; e < rows.offsets[i + 1]; ++e) {
      visit(i, e, i * longest + (e - rows.offsets[i]));
    }
  }
}

}  // namespace

TreePaths default_paths(std::span<const int64_t> labels, size_t classes) {
  if (classes < 2) throw Error("the number of classes is {}, but must be 2 or more", classes);
  const size_t longest = DefaultPath::longest(classes);
  TreePaths paths{Ids::zeros({labels.size(), longest}), Ids::zeros({labels.size(), longest})};
  paths.nodes.values.assign(paths.nodes.values.size(), -1);
  for (size_t i = 0; i < labels.size(); ++i) {
    const DefaultPath path(check_index("label", labels[i], classes), classes);
    for (size_t j = 0; j < path.size(); ++j) {
      paths.nodes.values[i * longest + j] = static_cast<int64_t>(path[j].node);
      paths.bits.values[i * longest + j] = path[j].bit;
    }
  }
  return paths;
}

template <class T>
HsigmoidOutput<T> hsigmoid(const LinearLayer<T>& layer, const TreePaths& paths) {
  const RowSelection rows = nodes_on(paths, layer.x.rows, layer.weights.rows);
  const std::vector<T> z = selected_logits(layer, rows).own;
  HsigmoidOutput<T> out{std::vector<T>(layer.x.rows), Array<T>::zeros(paths.nodes.shape)};
  for_each_step(rows, paths.nodes.cols(), [&](size_t sample, size_t entry, size_t cell) {
    out.z.values[cell] = z[entry];
    out.loss[sample] += logistic_loss<T>(z[entry], paths.bits.values[cell] != 0);
  });
  return out;
}

template <class T>
LayerGradients<T> hsigmoid_gradients(const LinearLayer<T>& layer, const TreePaths& paths,
                                     const Array<T>& z,
                                     std::type_identity_t<std::span<const T>> upstream) {
  const RowSelection rows = nodes_on(paths, layer.x.rows, layer.weights.rows);
  z.check("z", paths.nodes.shape);
  check_size("the upstream gradient", upstream.size(), layer.x.rows);
  auto deltas = SelectedValues<T>::zeros(rows);
  std::vector<T> bits(rows.own.size());
  std::vector<T> scales(rows.own.size());
  for_each_step(rows, paths.nodes.cols(), [&](size_t sample, size_t entry, size_t cell) {
    deltas.own[entry] = z.values[cell];
    bits[entry] = paths.bits.values[cell] != 0;
    scales[entry] = upstream[sample];
  });
  vector_ops<T>().logistic_deltas(deltas.own, bits.data(), scales.data());
  return selected_gradients(layer, rows, deltas);
}

#define WORDKILN_INSTANTIATE(T)                                                          \
  template HsigmoidOutput<T> hsigmoid(const LinearLayer<T>&, const TreePaths&);          \
  template LayerGradients<T> hsigmoid_gradients(const LinearLayer<T>&, const TreePaths&, \
                                                const Array<T>&, std::span<const T>);
WORDKILN_INSTANTIATE(float)
WORDKILN_INSTANTIATE(double)

}  // namespace wordkiln
