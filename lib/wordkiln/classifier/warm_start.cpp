#include "wordkiln/classifier/warm_start.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

// The new id of each old feature, and of the bias.
std::vector<uint32_t> new_feature_ids(const Model& initial, const FeatureSpace& space) {
  const FeatureList old = load_features(initial);
  std::vector<uint32_t> ids;
  ids.reserve(old.size() + 1);
  for (size_t id = 0; id < old.words.size(); ++id)
    ids.push_back(space.find(word_key(old.words[id])));
  for (const FeatureKey key : old.keys) ids.push_back(space.find(key));
  ids.push_back(space.bias_id());
  return ids;
}

// Calls visit(new feature id, old column, weight).
template <class Visit>
void for_each_old_weight(const Model& initial, const FeatureSpace& space, size_t width,
                         const Visit& visit) {
  const std::vector<uint32_t> ids = new_feature_ids(initial, space);
  if (has_dense_weights(initial)) {
    const auto table = initial.tensor(kInputTable).matrix<float>();
    for (size_t row = 0; row < std::min(ids.size(), table.rows); ++row) {
      for (size_t k = 0; k < std::min(width, table.cols); ++k) visit(ids[row], k, table[row][k]);
    }
    return;
  }
  const SparseWeights weights = SparseWeights::of(initial, width);
  const auto offsets = weights.offsets.list<uint64_t>();
  const auto columns = weights.columns.list<uint32_t>();
  const auto values = weights.values.list<uint16_t>();
  for (size_t row = 0; row < ids.size(); ++row) {
    for (size_t e = offsets[row]; e < offsets[row + 1]; ++e)
      visit(ids[row], columns[e], BFloat16{values[e]}.widen());
  }
}

// Word vectors come in any length; a classifier's rates suit rows of about length 1.
void start_from_vectors(const Model& initial, const FeatureSpace& space, MatrixView<float> input,
                        const Context& context) {
  const WordVectors vectors(initial);
  for (size_t id = 0; id < vectors.size(); ++id) {
    context.check_stop();
    const std::span<float> row = input.row(space.find(word_key(vectors.words()[id])));
    vectors.copy_vector(id, row);
    normalize(row);
  }
}

// A tree over the labels that `initial` lacks. Its class k is label fresh[k].
Tree tree_of_new_labels(const Model& initial, const Vocabulary& labels, const IdGroups& centroids,
                        size_t most_children, uint64_t seed, const Context& context,
                        std::vector<uint32_t>& fresh) {
  IdGroups chosen;
  for (uint32_t label = 0; label < labels.size(); ++label) {
    if (initial.labels.find(labels[label]) != Vocabulary::kAbsent) continue;
    fresh.push_back(label);
    for (size_t e = centroids.offsets[label]; e < centroids.offsets[label + 1]; ++e) {
      chosen.ids.push_back(centroids.ids[e]);
      chosen.values.push_back(centroids.values[e]);
    }
    chosen.end_group();
  }
  return fresh.empty() ? Tree() : cluster_labels(chosen, most_children, seed, context);
}

}  // namespace

void adopt_options(const Model& initial, Options& options) {
  const auto adopt = [&]<class T>(const char* key, T& value, T automatic, T old) {
    if (value != automatic && value != old) {
      throw UsageError("{}: init fixes {}; leave that option out", printable(options.init), key);
    }
    value = old;
  };
  if (!has_tfidf_features(initial)) {
    if (!initial.labels.empty()) {
      throw UsageError("{}: a classifier in fastText's form has other features, and cannot be init",
                       printable(options.init));
    }
    adopt("head", options.head, HeadKind::automatic, HeadKind::low_rank);
    adopt("dim", options.dim, kAuto, WordVectors(initial).dim());
    return;
  }
  const Options& old = initial.options;
  adopt("loss", options.loss, LossKind::automatic, old.loss);
  adopt("head", options.head, HeadKind::automatic, old.head);
  adopt("binary_loss", options.binary_loss, BinaryLoss::automatic, old.binary_loss);
  adopt("dim", options.dim, kAuto, old.dim);
  adopt("char_ngrams", options.char_ngrams, kAutoLengths, old.char_ngrams);
  adopt("word_ngrams", options.word_ngrams, kAuto, old.word_ngrams);
  if (old.pretrained_weight > 0)
    adopt("pretrained_weight", options.pretrained_weight, 0.0, old.pretrained_weight);
  adopt("tokenizer", options.tokenizer, TokenizerKind::words, old.tokenizer);
}

FeatureList features_to_keep(const Model& initial) {
  return has_tfidf_features(initial) ? load_features(initial) : FeatureList{initial.words};
}

void start_flat_head(const Model& initial, const Model& model, const FeatureSpace& space,
                     MatrixView<float> input, MatrixView<float> output, const Context& context) {
  if (!has_tfidf_features(initial)) return start_from_vectors(initial, space, input, context);
  const bool linear = model.options.head == HeadKind::linear;
  std::vector<uint32_t> columns(linear ? initial.labels.size() : input.cols);
  for (size_t k = 0; k < columns.size(); ++k)
    columns[k] = linear ? model.labels.find(initial.labels[k]) : k;
  for_each_old_weight(initial, space, columns.size(), [&](size_t feature, size_t k, float weight) {
    input[feature][columns[k]] = weight;
  });
  if (linear) return;
  const auto old_output = initial.tensor(kOutputTable).matrix<float>();
  if (model.options.loss != LossKind::hsigmoid) {
    copy_known_rows(initial.labels, old_output, model.labels, output);
  } else if (old_output.rows <= output.rows && old_output.cols == output.cols) {
    fill_zeros(output.slice(0, 1));  // a new root must not turn the old labels' texts away
    copy_rows(old_output,
              output.slice(output.rows - old_output.rows, old_output.rows));  // see extend_tree
  }
}

void start_regressor(const Model& initial, const FeatureSpace& space, MatrixView<float> input) {
  for_each_old_weight(initial, space, 1, [&](size_t feature, size_t /*column*/, float weight) {
    std::fill_n(input[feature], input.cols, weight);
  });
}

GrownTree::GrownTree(const Model& initial, const Vocabulary& labels, const IdGroups& centroids,
                     size_t most_children, uint64_t seed, const Context& context)
    : initial_(initial) {
  const Tree old = load_label_tree(initial);
  std::vector<uint32_t> fresh_labels;
  const Tree fresh =
      tree_of_new_labels(initial, labels, centroids, most_children, seed, context, fresh_labels);
  new_nodes_.resize(old.size());
  std::vector<uint32_t> first_child{1};
  std::vector<uint32_t> node_labels;
  std::vector<std::pair<const Tree*, uint32_t>> sources = {{&old, 0}};  // for each new node
  for (size_t node = 0; node < sources.size(); ++node) {
    const auto [from, source] = sources[node];
    if (from == &old) new_nodes_[source] = node;
    for (size_t k = 0; k < from->child_count(source); ++k)
      sources.emplace_back(from, from->first_child(source) + k);
    if (node == 0 && fresh.size() > 0) sources.emplace_back(&fresh, 0);
    first_child.push_back(sources.size());
    uint32_t& label = node_labels.emplace_back(from->label(source));
    if (from->is_leaf(source))
      label = from == &old ? labels.find(initial.labels[label]) : fresh_labels[label];
  }
  tree_ = Tree(std::move(first_child), std::move(node_labels), labels.size());
}

// Calls visit(node, feature, the child's place among the node's children, weight).
template <class Visit>
void GrownTree::for_each_weight(const FeatureSpace& space, const Visit& visit) const {
  for_each_old_weight(initial_, space, new_nodes_.size(),
                      [&](uint32_t feature, size_t old, float weight) {
                        const uint32_t child = new_nodes_[old];
                        const uint32_t parent = tree_.parent(child);
                        if (child != 0)
                          visit(parent, feature, child - tree_.first_child(parent), weight);
                      });
}

std::vector<std::vector<uint32_t>> GrownTree::old_features(const FeatureSpace& space) const {
  std::vector<std::vector<uint32_t>> features(tree_.size());
  for_each_weight(space, [&](size_t node, uint32_t feature, size_t, float) {
    if (features[node].empty() || features[node].back() != feature)
      features[node].push_back(feature);
  });
  return features;
}

void GrownTree::copy_weights(const FeatureSpace& space, const IdGroups& rows,
                             MatrixView<float> table) const {
  for_each_weight(space, [&](size_t node, uint32_t feature, size_t place, float weight) {
    const auto row = std::lower_bound(rows[node].begin(), rows[node].end(), feature);
    table[&*row - rows.ids.data()][place] = weight;
  });
}

}  // namespace wordkiln
