#pragma once

#include <map>
#include <string>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/model/history.h"
#include "wordkiln/model/tensor.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// The tables that nearly every model has. Row i of the input table belongs to words[i].
inline constexpr const char* kInputTable = "input";
inline constexpr const char* kOutputTable = "output";
// Row i belongs to documents[i].
inline constexpr const char* kDocumentTable = "documents";
// `Tree::links`, for a model that cannot make its tree again from its counts.
inline constexpr const char* kTreeTensor = "tree";
// The hashes of n-grams, for a model that gives each a row of its own and so has no buckets.
inline constexpr const char* kFeatureKeys = "feature_keys";

// What stands before each of `Model::labels` in a fastText file, if that is not `__label__`.
inline constexpr const char* kLabelPrefixKey = "label_prefix";
// "exclusive" or "independent". Without it, the loss tells.
inline constexpr const char* kLabelKindKey = "label_kind";

// Everything that a model file holds, whatever the kind of model or the file's format.
struct Model {
  Options options;
  Vocabulary words;
  Vocabulary labels;
  std::map<std::string, Tensor> tensors;
  // Small named values, such as the version that trained the model and a hash of its input.
  std::map<std::string, std::string> metadata;
  std::vector<EpochRecord> history;
  double progress = 1;   // below 1 for a checkpoint
  Vocabulary documents;  // the ids of those that have a trained vector

  // Throws Error if there is no such tensor.
  const Tensor& tensor(const std::string& name) const;
};

// Whether the model's probabilities sum to 1 over its labels.
bool has_exclusive_labels(const Model& model);

}  // namespace wordkiln
