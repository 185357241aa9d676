#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/model/model.h"
#include "wordkiln/text/features.h"
#include "wordkiln/trees/tree.h"

// Which tensors a classifier has, and how its weights are packed.
namespace wordkiln {

// With `Model::words` and kFeatureKeys, the parts of a FeatureList.
inline constexpr const char* kFeatureScales = "feature_scales";
// Each label's share of the training records: the answer to a text with no known feature.
inline constexpr const char* kLabelPrior = "label_prior";
// The parts of SparseWeights.
inline constexpr const char* kSparseOffsets = "sparse_offsets";
inline constexpr const char* kSparseColumns = "sparse_columns";
inline constexpr const char* kSparseValues = "sparse_values";
// The parts of a Tree.
inline constexpr const char* kTreeFirstChild = "tree_first_child";
inline constexpr const char* kTreeLabels = "tree_labels";
// Metadata of a label tree whose hinge scores are read as the shares that they estimate. Without it
// they are read as in Parabel.
inline constexpr const char* kNodeSharesKey = "node_shares";
// In a tree that has this key, a label's own node counts for more than the path to it.
inline constexpr const char* kLeavesLeadKey = "leaves_lead";
// While a label tree trains: NodeProblems::rows, which says whose each row of the input table is.
inline constexpr const char* kNodeRowOffsets = "node_row_offsets";
inline constexpr const char* kNodeRowFeatures = "node_row_features";

inline Ngrams ngrams_of(const Options& options) {
  return {options.word_ngrams, options.char_ngrams};
}

// True of our own classifiers and regressors, and false of one in fastText's form.
inline bool has_tfidf_features(const Model& model) {
  return model.tensors.contains(kFeatureScales);
}

void store_features(FeatureList features, Model& model);
FeatureList load_features(const Model& model);
// The model must outlive it.
FeatureSpace feature_space_of(const Model& model);

bool has_label_tree(const Options& options);
void store_label_tree(const Tree& tree, Model& model);
Tree load_label_tree(const Model& model);

// A column and a value.
inline constexpr size_t kSparseWeightBytes = sizeof(uint32_t) + sizeof(uint16_t);

// A row for each feature and one for the bias, in CSR form. Columns ascend within a row; they are
// labels, hidden values or the nodes of a label tree, as the head has it.
struct SparseWeights {
  Tensor offsets;  // u64
  Tensor columns;  // u32
  Tensor values;   // u16, the bits of BFloat16

  // The model's packed weights, checked against `width`. Those that are not packed yet are packed
  // as `pack_weights` would do it.
  static SparseWeights of(const Model& model, size_t width);
};

// Whether the input table has a row for each feature and one for the bias.
bool has_dense_weights(const Model& model);

// Replaces the input table with SparseWeights if that is smaller, as it always is for a label tree.
// A large linear model first loses the weights too small to matter; under l1, rare features that
// have no weight left are forgotten.
void pack_weights(Model& model);

}  // namespace wordkiln
