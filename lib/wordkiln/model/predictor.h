#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/io/record.h"

namespace wordkiln {

struct Model;

struct Prediction {
  uint32_t id;  // in `Predictor::classes`
  float probability;
};

struct FeatureWeight {
  std::string feature;
  float weight;
};

// What to ask about each record.
struct Question {
  size_t k = 1;
  float threshold = 0;            // classes that are less likely are left out
  std::vector<uint32_t> classes;  // if any, these are scored in place of the best k
};

// Ranks a model's classes for a record, which are labels or next words; or estimates its score. It
// keeps scratch space, so each thread needs its own; the model must outlive it.
class WORDKILN_EXPORT Predictor {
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
  // The `count` features that did most for class `id`. A usage error unless overridden.
  virtual std::vector<FeatureWeight> explain(const Record& record, uint32_t id, size_t count);

  // A regressor has no classes. It explains its estimate by the features that moved it most.
  virtual bool is_regressor() const { return false; }
  // A usage error unless it is a regressor.
  virtual double estimate(const Record& record);

  virtual bool predicts_words() const { return false; }
  // For judging a text: an unknown word costs at least as much as the rarest word. NaN if the text
  // is empty, or unless `predicts_words`.
  virtual double perplexity(const Record& /*record*/) { return NAN; }

  // `predict` or `score`, as the question has it.
  void answer(const Record& record, const Question& question, std::vector<Prediction>& answers);
};
using MakePredictor = std::function<std::unique_ptr<Predictor>(const Model&)>;

// Gives a record's vector, which lasts until the next call. Each thread needs its own copy.
using Embedder = std::function<std::span<const float>(const Record&)>;

// The `count` heaviest features of those with a weight above 0, heaviest first.
WORDKILN_EXPORT std::vector<FeatureWeight> heaviest(std::vector<FeatureWeight> features,
                                                    size_t count);

// The id of the class that a user named, with or without `__label__`. It may be a usage error.
WORDKILN_EXPORT uint32_t find_class(const Vocabulary& classes, std::string_view name);

}  // namespace wordkiln
