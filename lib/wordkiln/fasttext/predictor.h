#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/fasttext/features.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {

// Predicts as fastText does. Its sigmoid is a table with steps of up to 0.008, so the last bit of a
// score can matter, and every sum here is rounded in fastText's order. As there, 1e-5 is added to
// each probability.
class FastTextPredictor final : public Predictor {
 public:
  // Throws Error if the model's tables do not fit its words and labels.
  explicit FastTextPredictor(const Model& model);

  std::unique_ptr<Predictor> clone() const override;
  const Vocabulary& classes() const override { return model_.labels; }
  void predict(const Record& record, size_t k, float threshold,
               std::vector<Prediction>& best) override;
  void score(const Record& record, std::span<const uint32_t> ids,
             std::vector<Prediction>& scores) override;
  // The features are words, each with its character n-grams.
  std::vector<FeatureWeight> explain(const Record& record, uint32_t id, size_t count) override;

  // The two halves of `predict`. The first is false if the text has no rows, and then no label is
  // predicted; see `FastTextFeatures::rows_of` for its arguments.
  bool encode(std::span<const std::string_view> tokens, bool ends_line = true);
  void rank(size_t k, float threshold, std::vector<Prediction>& best);

  std::span<const float> hidden() const { return hidden_; }
  const FastTextFeatures& features() const { return features_; }

 private:
  struct Weights;
  struct Branch {
    uint32_t node;
    float score;
  };

  FastTextPredictor(const Model& model, std::shared_ptr<const Weights> weights);

  void compute_probabilities();
  // The probability of bit 1 at a node of the tree.
  float right_turn(uint32_t row);
  float follow_path(uint32_t label);
  void search_tree(size_t k, float threshold, std::vector<Prediction>& best);
  std::vector<float> direction_of(uint32_t id) const;

  const Model& model_;
  std::shared_ptr<const Weights> weights_;
  Tokenizer tokenizer_;
  FastTextFeatures features_;
  bool has_rows_ = false;
  std::vector<float> hidden_;
  std::vector<float> scores_;  // for each row of the panels
  std::vector<bool> panel_scored_;
  std::vector<Branch> branches_;
  std::vector<float> turns_;
};

}  // namespace wordkiln
