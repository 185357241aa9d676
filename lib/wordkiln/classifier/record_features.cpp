#include "wordkiln/classifier/record_features.h"

#include <unordered_map>

#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/weights.h"

namespace wordkiln {
namespace {

// The parts of a record that a reader knows (words, phrases, numbered features), with the features
// that each gave rise to.
struct Parts {
  Vocabulary names;
  std::vector<std::pair<uint32_t, FeatureKey>> sources;

  Parts(std::span<const std::string_view> tokens, std::span<const SparseFeature> given,
        const FeatureSpace& space) {
    std::vector<FeatureKey> words;
    for (const std::string_view token : tokens) {
      const uint32_t part = names.add(token);
      sources.emplace_back(part, words.emplace_back(word_key(token)));
      for_each_char_ngram(token, space.char_ngrams(),
                          [&](FeatureKey key) { sources.emplace_back(part, key); });
    }
    for_each_word_ngram(words, space.word_ngrams(),
                        [&](FeatureKey key, size_t first, size_t length) {
                          std::string phrase(tokens[first]);
                          for (const std::string_view token : tokens.subspan(first + 1, length - 1))
                            (phrase += ' ') += token;
                          sources.emplace_back(names.add(phrase), key);
                        });
    for (const SparseFeature& feature : given) {
      sources.emplace_back(names.add(std::to_string(feature.id)), given_key(feature.id));
    }
  }
};

}  // namespace

RecordFeatures::RecordFeatures(const Model& model)
    : space_(std::make_shared<const FeatureSpace>(feature_space_of(model))),
      pretrained_(has_pretrained(model) ? std::make_shared<const PretrainedVectors>(model)
                                        : nullptr),
      tokenizer_(model.options.tokenizer),
      featurizer_(*space_, model.options.pretrained_weight) {}

IdGroups& RecordFeatures::vector_of(const Record& record) {
  tokens_ = tokenizer_.split(record);
  if (pretrained_) {
    pretrained_->find_rows(record, tokens_, rows_);
    row_factor_ = pretrained_->pool(rows_, pooled_);
  }
  terms_.clear();
  featurizer_.encode(tokens_, record.features, pooled_, terms_);
  vector_.clear();
  featurizer_.weigh(terms_, vector_);
  return vector_;
}

std::vector<FeatureWeight> RecordFeatures::contributions(
    const Record& record, const std::function<float(uint32_t)>& weight_of) {
  vector_of(record);
  struct Effect {
    float total = 0;
    float sources = 0;
  };
  std::unordered_map<uint32_t, Effect> effects;
  for (size_t i = 0; i < vector_.ids.size(); ++i) {
    effects[vector_.ids[i]].total += vector_.values[i] * weight_of(vector_.ids[i]);
  }
  const Parts parts(tokens_, record.features, *space_);
  for (const auto& [part, key] : parts.sources) ++effects[space_->find(key)].sources;

  std::vector<FeatureWeight> weights;
  for (size_t part = 0; part < parts.names.size(); ++part)
    weights.push_back({std::string(parts.names[part]), 0});
  for (const auto& [part, key] : parts.sources) {
    const Effect effect = effects[space_->find(key)];
    weights[part].weight += effect.total / effect.sources;
  }
  if (!pooled_.empty()) credit_pooled(weight_of, parts.names, weights);
  return weights;
}

void RecordFeatures::credit_pooled(const std::function<float(uint32_t)>& weight_of,
                                   const Vocabulary& parts,
                                   std::vector<FeatureWeight>& weights) const {
  std::vector<float> direction;
  for (const uint32_t id : space_->pooled_ids())
    direction.push_back(id == FeatureSpace::kAbsent ? 0 : weight_of(id));
  for (const std::string_view token : tokens_) {
    weights[parts.find(token)].weight +=
        featurizer_.pooled_factor() * row_factor_ * pretrained_->project(token, direction);
  }
}

}  // namespace wordkiln
