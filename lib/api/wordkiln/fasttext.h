// What a stand-in for fastText needs, beyond the other headers.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/fasttext/header.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

class FastTextPredictor;

// Whether it is a classifier with fastText's features, and so predicts as fastText does.
WORDKILN_EXPORT bool is_fasttext_classifier(const TrainedModel& model);
// What fastText writes before each of the model's labels.
WORDKILN_EXPORT std::string_view label_prefix(const TrainedModel& model);
// Throws if fastText's format cannot hold the model.
WORDKILN_EXPORT FastTextHeader fasttext_header(const TrainedModel& model);

struct Subword {
  std::string text;
  std::optional<uint32_t> row;  // of the input table; without one it counts as zeros
};
// The word itself, if the model has it, and then its character n-grams.
WORDKILN_EXPORT std::vector<Subword> subwords_of(const TrainedModel& model, std::string_view word);

// A fastText classifier, step by step. Each thread needs its own copy, and the model must last.
class WORDKILN_EXPORT FastTextClassifier {
 public:
  explicit FastTextClassifier(const TrainedModel& model);
  FastTextClassifier(const FastTextClassifier& other);
  ~FastTextClassifier();

  // Takes the tokens up to the first `</s>`, which is added unless `ends_line` is false. False if
  // they have no rows, and then no label is predicted.
  bool encode(std::span<const std::string_view> tokens, bool ends_line = true);
  // These are about the tokens last encoded.
  std::span<const float> hidden() const;
  void rank(size_t k, float threshold, std::vector<Prediction>& best);
  // The label that a token names, or Vocabulary::kAbsent.
  uint32_t find_label(std::string_view token) const;

 private:
  std::unique_ptr<FastTextPredictor> predictor_;
};

}  // namespace wordkiln
