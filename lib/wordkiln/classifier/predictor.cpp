#include "wordkiln/classifier/predictor.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/weights.h"

namespace wordkiln {
namespace {

// Ties go to the more frequent label.
void keep_best(const LabelScores& scores, size_t k, std::vector<Prediction>& best) {
  best.resize(scores.labels.size());
  for (size_t i = 0; i < best.size(); ++i) best[i] = {scores.labels[i], scores.values[i]};
  const auto is_better = [](Prediction a, Prediction b) {
    return a.probability > b.probability || (a.probability == b.probability && a.id < b.id);
  };
  k = std::min(k, best.size());
  std::partial_sort(best.begin(), best.begin() + static_cast<ptrdiff_t>(k), best.end(), is_better);
  best.resize(k);
}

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

bool has_tfidf_features(const Model& model) { return model.tensors.contains(kFeatureScales); }

Classifier::Classifier(const Model& model)
    : labels_(model.labels),
      prior_(model.tensor(kLabelPrior).list<float>()),
      calibration_(model),
      space_(std::make_shared<const FeatureSpace>(feature_space_of(model))),
      scorer_(make_label_scorer(model)),
      tokenizer_(model.options.tokenizer),
      featurizer_(*space_) {
  if (prior_.size() != labels_.size() || labels_.empty()) {
    throw Error("the model has {} labels and a prior for {}; the file is damaged", labels_.size(),
                prior_.size());
  }
}

Classifier::Classifier(const Classifier& other)
    : labels_(other.labels_),
      prior_(other.prior_),
      calibration_(other.calibration_),
      space_(other.space_),
      scorer_(other.scorer_->clone()),
      tokenizer_(other.tokenizer_),
      featurizer_(*space_) {}

std::unique_ptr<Predictor> Classifier::clone() const { return std::make_unique<Classifier>(*this); }

void Classifier::featurize(const Record& record) {
  tokens_ = tokenizer_.split(record);
  terms_.clear();
  featurizer_.encode(tokens_, record.features, terms_);
  vector_.clear();
  featurizer_.weigh(terms_, vector_);
}

void Classifier::predict(const Record& record, size_t k, float threshold,
                         std::vector<Prediction>& best) {
  featurize(record);
  if (const bool only_bias = vector_.ids.size() == 1; only_bias) {
    scores_.values.assign(prior_.begin(), prior_.end());
    scores_.labels.resize(prior_.size());
    std::iota(scores_.labels.begin(), scores_.labels.end(), 0);
    keep_best(scores_, k, best);
  } else if (calibration_.exclusive()) {
    scorer_->score(vector_, k, scores_);
    calibration_.to_probabilities(scores_.values);
    keep_best(scores_, k, best);
  } else {  // only the best need a probability
    scorer_->score(vector_, k, scores_);
    keep_best(scores_, k, best);
    scores_.values.resize(best.size());
    for (size_t i = 0; i < best.size(); ++i) scores_.values[i] = best[i].probability;
    calibration_.to_probabilities(scores_.values);
    for (size_t i = 0; i < best.size(); ++i) best[i].probability = scores_.values[i];
  }
  std::erase_if(best, [=](Prediction prediction) { return prediction.probability < threshold; });
}

std::vector<FeatureWeight> Classifier::explain(const Record& record, uint32_t id, size_t count) {
  featurize(record);
  struct Effect {
    float total = 0;
    float sources = 0;
  };
  std::unordered_map<uint32_t, Effect> effects;
  for (size_t i = 0; i < vector_.ids.size(); ++i) {
    effects[vector_.ids[i]].total += vector_.values[i] * scorer_->weight(vector_.ids[i], id);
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
  return heaviest(std::move(weights), count);
}

std::span<const float> Classifier::embed(const Record& record) {
  featurize(record);
  vector_.values.back() = 0;  // the bias, which is the same for every record
  return scorer_->embed(vector_);
}

}  // namespace wordkiln
