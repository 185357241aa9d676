#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/pruning.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/compress/table_coding.h"
#include "wordkiln/kernels/bfloat16.h"

namespace wordkiln {
namespace {

// How much a weight of 1 on each feature moves the scores of the records. A text feature's scale is
// 1 - ln(the share of records that have it).
std::vector<float> reach_of(const FeatureList& features) {
  std::vector<float> reach(features.size(), 1);
  for (size_t id = 0; id < features.size(); ++id) {
    const size_t words = features.words.size();
    if (id >= words && kind_of(features.keys[id - words]) == FeatureKind::given) continue;
    reach[id] = features.scales[id] * std::exp(-features.scales[id] / 4);
  }
  return reach;
}

// `model` with the features `ids` and no weights for them.
Model with_features(Model model, const FeatureList& all, std::span<const uint32_t> ids) {
  store_features(all.subset(ids), model);
  model.metadata["features"] = std::to_string(ids.size());
  erase_table(model, kInputTable);
  for (const char* name :
       {kSparseOffsets, kSparseColumns, kSparseValues, kNodeRowOffsets, kNodeRowFeatures}) {
    model.tensors.erase(name);
  }
  return model;
}

// Keeps whole features, and always the bias.
class FeaturePruner final : public Pruner {
 public:
  FeaturePruner(const Model& model, WeightTable table, const Context& context)
      : model_(model),
        features_(load_features(model)),
        table_(std::move(table)),
        merits_(reach_of(features_)) {
    if (table_.rows() != features_.size() + 1) {
      throw Error("the model's weights do not fit its features; the file is damaged");
    }
    const std::vector<float> norms = row_norms(table_, context);
    for (size_t id = 0; id < merits_.size(); ++id) merits_[id] *= norms[id];
  }

  size_t fewest() const override { return std::min<size_t>(all(), 1); }
  size_t all() const override { return features_.size(); }
  size_t cols() const override { return table_.cols(); }

  Pruned keep(size_t count) const override {
    std::vector<uint32_t> ids = best_positions(merits_, count);
    Model model = with_features(model_, features_, ids);
    ids.push_back(features_.size());
    return {std::move(model), std::move(ids)};
  }

  Matrix<float> table_of(const Pruned& pruned) const override {
    return table_.gather(*pruned.rows);
  }

 private:
  const Model& model_;
  FeatureList features_;
  WeightTable table_;
  std::vector<float> merits_;
};

// Keeps single weights, the features that still have one, and always the bias.
class WeightPruner final : public Pruner {
 public:
  WeightPruner(const Model& model, SparseWeights weights)
      : model_(model), features_(load_features(model)), weights_(std::move(weights)) {
    const auto offsets = weights_.offsets.list<uint64_t>();
    const auto values = weights_.values.list<uint16_t>();
    const std::vector<float> reach = reach_of(features_);
    for (size_t id = 0; id < features_.size(); ++id) {
      for (size_t at = offsets[id]; at < offsets[id + 1]; ++at) {
        merits_.push_back(reach[id] * std::abs(BFloat16{values[at]}.widen()));
      }
    }
  }

  size_t fewest() const override { return std::min<size_t>(all(), 1); }
  size_t all() const override { return merits_.size(); }
  size_t cols() const override { return 0; }

  Pruned keep(size_t count) const override {
    const auto old_offsets = weights_.offsets.list<uint64_t>();
    const auto old_columns = weights_.columns.list<uint32_t>();
    const auto old_values = weights_.values.list<uint16_t>();
    std::vector<uint32_t> ids;
    std::vector<uint64_t> offsets;
    std::vector<uint32_t> columns;
    std::vector<uint16_t> values;
    const auto add = [&](size_t at) {
      columns.push_back(old_columns[at]);
      values.push_back(old_values[at]);
    };
    uint32_t id = 0;
    for (const uint32_t at : best_positions(merits_, count)) {
      while (old_offsets[id + 1] <= at) ++id;
      if (ids.empty() || ids.back() != id) {
        ids.push_back(id);
        offsets.push_back(columns.size());
      }
      add(at);
    }
    offsets.push_back(columns.size());
    for (size_t at = all(); at < old_columns.size(); ++at) add(at);
    offsets.push_back(columns.size());

    Model model = with_features(model_, features_, ids);
    model.tensors[kSparseOffsets] = Tensor::of(std::move(offsets));
    model.tensors[kSparseColumns] = Tensor::of(std::move(columns));
    model.tensors[kSparseValues] = Tensor::of(std::move(values));
    return {std::move(model)};
  }

  Matrix<float> table_of(const Pruned& /*pruned*/) const override { return {}; }

 private:
  const Model& model_;
  FeatureList features_;
  SparseWeights weights_;
  std::vector<float> merits_;
};

WeightTable unpacked(const SparseWeights& weights, size_t width) {
  const auto offsets = weights.offsets.list<uint64_t>();
  const auto columns = weights.columns.list<uint32_t>();
  const auto values = weights.values.list<uint16_t>();
  Matrix<float> table(offsets.size() - 1, width);
  for (size_t row = 0; row < table.rows(); ++row) {
    for (size_t at = offsets[row]; at < offsets[row + 1]; ++at) {
      table[row][columns[at]] = BFloat16{values[at]}.widen();
    }
  }
  return {Model{.tensors = {{kInputTable, Tensor::of(std::move(table))}}}, kInputTable};
}

}  // namespace

std::unique_ptr<Pruner> make_feature_pruner(const Model& model, const Context& context) {
  if (has_dense_weights(model)) {
    return std::make_unique<FeaturePruner>(model, WeightTable(model, kInputTable), context);
  }
  if (has_label_tree(model.options)) {
    return std::make_unique<WeightPruner>(model,
                                          SparseWeights::of(model, load_label_tree(model).size()));
  }
  const size_t width =
      model.options.head == HeadKind::linear ? model.labels.size() : model.options.dim;
  SparseWeights weights = SparseWeights::of(model, width);
  const size_t dense_bytes = weights.offsets.shape[0] * width;
  if (weights.values.shape[0] * kSparseWeightBytes < dense_bytes) {
    return std::make_unique<WeightPruner>(model, std::move(weights));
  }
  return std::make_unique<FeaturePruner>(model, unpacked(weights, width), context);
}

}  // namespace wordkiln
