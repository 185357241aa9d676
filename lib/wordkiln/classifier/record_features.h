#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/text/features.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {

class PretrainedVectors;

// Turns records into a model's tf-idf vectors. Each thread needs its own copy; copies share the
// index of the features. The model must outlive it.
class RecordFeatures {
 public:
  explicit RecordFeatures(const Model& model);

  // One group, which ends in the bias. It lasts until the next call.
  IdGroups& vector_of(const Record& record);
  // What each word, phrase or numbered feature adds to a sum with these weights. A word is credited
  // with its character n-grams and its pretrained vector too.
  std::vector<FeatureWeight> contributions(const Record& record,
                                           const std::function<float(uint32_t)>& weight_of);

 private:
  void credit_pooled(const std::function<float(uint32_t)>& weight_of, const Vocabulary& parts,
                     std::vector<FeatureWeight>& weights) const;

  std::shared_ptr<const FeatureSpace> space_;
  std::shared_ptr<const PretrainedVectors> pretrained_;  // or null
  Tokenizer tokenizer_;
  Featurizer featurizer_;
  std::span<const std::string_view> tokens_;
  std::vector<uint32_t> rows_;
  std::vector<float> pooled_;
  float row_factor_ = 0;  // see PretrainedVectors::pool
  std::vector<uint32_t> terms_;
  IdGroups vector_;
};

}  // namespace wordkiln
