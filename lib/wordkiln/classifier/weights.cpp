#include "wordkiln/classifier/weights.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/model/weight_table.h"

namespace wordkiln {
namespace {

// A table up to this many weights keeps them all.
constexpr size_t kSmallTable = 4'000'000;
// Weights below these change a score by about a hundredth of its useful range.
constexpr float kNegligibleUnderHinge = 0.03;
constexpr float kNegligibleLogit = 0.1;
constexpr float kNegligibleShareOfLargest = 0.01;
// An unknown feature stands in for a forgotten one in a vector's length, so their scales must be
// close.
constexpr float kRareShareOfUnknownScale = 0.7;

template <class T>
std::vector<T> copy_of(const Model& model, const char* name) {
  const std::span<const T> list = model.tensor(name).list<T>();
  return {list.begin(), list.end()};
}

void require_sound(bool sound) {
  if (!sound)
    throw Error("the model's weights do not fit its features and labels; the file is damaged");
}

void check_csr(std::span<const uint64_t> offsets, std::span<const uint32_t> ids, size_t rows,
               size_t width) {
  require_sound(offsets.size() == rows + 1 && offsets.front() == 0 &&
                offsets.back() == ids.size() && std::is_sorted(offsets.begin(), offsets.end()));
  for (size_t row = 0; row < rows; ++row) {
    const auto list = ids.subspan(offsets[row], offsets[row + 1] - offsets[row]);
    require_sound(list.empty() ||
                  (list.back() < width && std::is_sorted(list.begin(), list.end())));
  }
}

size_t row_count(const Model& model) { return model.tensor(kFeatureScales).list<float>().size(); }

// The weights of the input table that are worth keeping.
class KeptWeights {
 public:
  explicit KeptWeights(const Model& model)
      : table_(model.tensor(kInputTable).matrix<float>()), rows_(row_count(model)) {
    if (has_label_tree(model.options)) {
      tree_ = load_label_tree(model);
      node_rows_ = model.tensor(kNodeRowOffsets).list<uint64_t>();
      row_features_ = model.tensor(kNodeRowFeatures).list<uint32_t>();
      check_csr(node_rows_, row_features_, tree_.size(), rows_);
    }
    require_sound(table_.rows == (node_rows_.empty() ? rows_ : row_features_.size()) &&
                  table_.cols >= tree_.width());
    if (model.options.head == HeadKind::linear && table_.rows * table_.cols > kSmallTable) {
      const bool hinge = model.options.binary_loss == BinaryLoss::squared_hinge;
      negligible_ = std::min(hinge ? kNegligibleUnderHinge : kNegligibleLogit,
                             kNegligibleShareOfLargest * largest());
    }
  }

  // For each feature, where its weights begin; then their number.
  std::vector<uint64_t> offsets() const {
    std::vector<uint64_t> starts(rows_ + 1);
    for_each_row([&](size_t feature, size_t /*first_column*/, std::span<const float> row) {
      const float least = least_for(feature);
      starts[feature + 1] +=
          std::count_if(row.begin(), row.end(), [=](float w) { return std::abs(w) > least; });
    });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    return starts;
  }

  SparseWeights pack(std::vector<uint64_t> starts) const {
    std::vector<uint32_t> columns(starts.back());
    std::vector<uint16_t> values(starts.back());
    std::vector<uint64_t> next = starts;
    for_each_row([&](size_t feature, size_t first_column, std::span<const float> row) {
      const float least = least_for(feature);
      for (size_t k = 0; k < row.size(); ++k) {
        if (!(std::abs(row[k]) > least)) continue;
        columns[next[feature]] = first_column + k;
        values[next[feature]++] = BFloat16::narrow(row[k]).bits;
      }
    });
    return {Tensor::of(std::move(starts)), Tensor::of(std::move(columns)),
            Tensor::of(std::move(values))};
  }

 private:
  float least_for(size_t feature) const { return feature + 1 == rows_ ? 0 : negligible_; }

  float largest() const {
    float most = 0;
    for_each_row([&](size_t, size_t, std::span<const float> row) {
      for (const float weight : row) most = std::max(most, std::abs(weight));
    });
    return most;
  }

  // Calls visit(feature, first column, weights), in ascending columns for each feature.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (size_t row = 0; node_rows_.empty() && row < rows_; ++row) visit(row, 0, table_.row(row));
    for (size_t node = 0; node < tree_.size(); ++node) {
      for (size_t row = node_rows_[node]; row < node_rows_[node + 1]; ++row) {
        visit(row_features_[row], tree_.first_child(node),
              table_.row(row).first(tree_.child_count(node)));
      }
    }
  }

  MatrixView<const float> table_;
  size_t rows_;
  Tree tree_;
  std::span<const uint64_t> node_rows_;
  std::span<const uint32_t> row_features_;
  float negligible_ = 0;
};

void forget_idle_features(Model& model) {
  const FeatureList all = load_features(model);
  const auto offsets = model.tensor(kSparseOffsets).list<uint64_t>();
  std::vector<uint32_t> kept;
  std::vector<uint64_t> kept_offsets;
  for (size_t id = 0; id < all.size(); ++id) {
    const bool is_word = id < all.words.size();
    const FeatureKey key = is_word ? 0 : all.keys[id - all.words.size()];
    const bool is_rare = kind_of(key) != FeatureKind::given &&
                         all.scales[id] >= kRareShareOfUnknownScale * all.scales.back();
    if (is_rare && offsets[id] == offsets[id + 1]) continue;
    kept.push_back(id);
    kept_offsets.push_back(offsets[id]);
  }
  kept_offsets.insert(kept_offsets.end(), {offsets[all.size()], offsets.back()});
  store_features(all.subset(kept), model);
  model.tensors[kSparseOffsets] = Tensor::of(std::move(kept_offsets));
}

}  // namespace

void store_features(FeatureList features, Model& model) {
  model.words = std::move(features.words);
  model.tensors[kFeatureKeys] = Tensor::of(std::move(features.keys));
  model.tensors[kFeatureScales] = Tensor::of(std::move(features.scales));
}

FeatureList load_features(const Model& model) {
  FeatureList features{model.words, copy_of<FeatureKey>(model, kFeatureKeys),
                       copy_of<float>(model, kFeatureScales)};
  require_sound(features.scales.size() == features.size() + 1);
  return features;
}

FeatureSpace feature_space_of(const Model& model) {
  Ngrams ngrams = ngrams_of(model.options);
  ngrams.pooled = pooled_dim(model);
  return {model.words, model.tensor(kFeatureKeys).list<FeatureKey>(),
          model.tensor(kFeatureScales).list<float>(), ngrams};
}

bool has_label_tree(const Options& options) {
  return options.loss == LossKind::hsigmoid && options.head == HeadKind::linear;
}

void store_label_tree(const Tree& tree, Model& model) {
  model.tensors[kTreeFirstChild] = Tensor::of(tree.first_children());
  model.tensors[kTreeLabels] = Tensor::of(tree.labels());
}

Tree load_label_tree(const Model& model) {
  if (model.labels.size() < 2)
    throw Error("the model's label tree has no labels to choose from; the file is damaged");
  return {copy_of<uint32_t>(model, kTreeFirstChild), copy_of<uint32_t>(model, kTreeLabels),
          model.labels.size()};
}

SparseWeights SparseWeights::of(const Model& model, size_t width) {
  SparseWeights weights;
  if (model.tensors.contains(kSparseOffsets)) {
    weights = {model.tensor(kSparseOffsets), model.tensor(kSparseColumns),
               model.tensor(kSparseValues)};
  } else {
    const KeptWeights kept(model);
    weights = kept.pack(kept.offsets());
  }
  const auto columns = weights.columns.list<uint32_t>();
  check_csr(weights.offsets.list<uint64_t>(), columns, row_count(model), width);
  require_sound(weights.values.list<uint16_t>().size() == columns.size());
  return weights;
}

bool has_dense_weights(const Model& model) {
  return has_table(model, kInputTable) && !has_label_tree(model.options);
}

void pack_weights(Model& model) {
  const KeptWeights kept(model);
  std::vector<uint64_t> offsets = kept.offsets();
  const MatrixView<const float> table = model.tensor(kInputTable).matrix<float>();
  const bool has_l1 = model.options.l1 > 0;
  // Dense rows are faster to read, so a small saving is not enough.
  const size_t sparse_bytes =
      offsets.back() * kSparseWeightBytes + (has_l1 ? 0 : offsets.size() * sizeof(uint64_t));
  const size_t dense_bytes = table.rows * table.cols * sizeof(float);
  const bool is_worth_it =
      has_l1 ? sparse_bytes < dense_bytes
             : table.rows * table.cols > kSmallTable && 2 * sparse_bytes < dense_bytes;
  if (!is_worth_it && has_dense_weights(model)) return;

  const SparseWeights weights = kept.pack(std::move(offsets));
  model.tensors[kSparseOffsets] = weights.offsets;
  model.tensors[kSparseColumns] = weights.columns;
  model.tensors[kSparseValues] = weights.values;
  for (const char* name : {kInputTable, kNodeRowOffsets, kNodeRowFeatures})
    model.tensors.erase(name);
  if (has_l1) forget_idle_features(model);
}

}  // namespace wordkiln
