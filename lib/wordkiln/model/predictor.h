#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/io/record.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

struct Prediction {
  uint32_t id;  // in `Predictor::classes`
  float probability;
};

struct FeatureWeight {
  std::string feature;
  float weight;
};

// Ranks a model's classes for a record: labels, or next words. It keeps scratch space, so each
// thread needs its own; the model must outlive it.
class Predictor {
 public:
  virtual ~Predictor() = default;

  virtual std::unique_ptr<Predictor> clone() const = 0;
  virtual const Vocabulary& classes() const = 0;
  // Replaces `best` with the k likeliest classes that reach `threshold`, likeliest first.
  virtual void predict(const Record& record, size_t k, float threshold,
                       std::vector<Prediction>& best) = 0;
  // Replaces `scores` with the probabilities of `ids`, in their order. Unless overridden, it ranks
  // every class to find them.
  virtual void score(const Record& record, std::span<const uint32_t> ids,
                     std::vector<Prediction>& scores);
  // The `count` features that did most for class `id`. Throws UsageError unless overridden.
  virtual std::vector<FeatureWeight> explain(const Record& record, uint32_t id, size_t count);
};

// The `count` heaviest features of those with a weight above 0, heaviest first.
std::vector<FeatureWeight> heaviest(std::vector<FeatureWeight> features, size_t count);

// The id of the class that a user named, with or without `__label__`. Throws UsageError.
uint32_t find_class(const Vocabulary& classes, std::string_view name);

// Throws UsageError for a model that predicts nothing, such as word vectors.
std::unique_ptr<Predictor> make_predictor(const Model& model);

}  // namespace wordkiln
