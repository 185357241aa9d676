#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/encoders/context_network.h"
#include "wordkiln/model/model.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {

// The tensors of a next-word model, beside its input and output tables.
inline constexpr const char* kLayerTable = "layer";
inline constexpr const char* kProjectionTable = "projection";

inline ContextShape context_shape(const Options& options) {
  return {options.window, options.dim, options.hidden};
}

// A next-word model's parts, checked against each other. The model must outlive it.
struct LanguageModel {
  explicit LanguageModel(const Model& model);

  uint32_t id_of(std::string_view token) const {
    const uint32_t id = words.find(token);
    return id == Vocabulary::kAbsent ? unknown_word : id;
  }

  const Vocabulary& words;
  TokenizerKind tokenizer;
  uint32_t unknown_word;
  uint32_t end_word;
  uint32_t rarest_word;
  ContextShape shape;
  std::vector<Tensor> tables;  // hold the four below, which are copies if they were quantised
  MatrixView<const float> input;
  MatrixView<const float> layer;
  MatrixView<const float> projection;
  MatrixView<const float> output;
  std::optional<Tree> tree;
};

// Scores corpus ids under a model. It keeps scratch space, so each thread needs its own.
class WordScorer {
 public:
  explicit WordScorer(const LanguageModel& model) : model_(model), network_(model.shape) {}

  // The vector that predicts ids[at], for `count` places from `first`; `at` may be ids.size().
  // It lasts until the next call.
  MatrixView<const float> encode(std::span<const uint32_t> ids, size_t first, size_t count);
  // Sets losses[k] to -ln P(ids[first + k]), normalised over the whole vocabulary.
  // An unknown word costs no less than `stand_in` would in its place.
  void score(std::span<const uint32_t> ids, size_t first, std::span<float> losses,
             std::optional<uint32_t> stand_in = std::nullopt);

  // The logit of a word, or under hsigmoid of a node.
  float logit(std::span<const float> context, size_t row) const {
    return ops_.dot(context, model_.output[row]);
  }

 private:
  double unnormalised_loss(std::span<const float> context, uint32_t word) const;
  std::vector<double> log_partitions(MatrixView<const float> contexts);

  const VectorOps<float>& ops_ = vector_ops<float>();
  const LanguageModel& model_;
  ContextNetwork network_;
  IdGroups contexts_;
  std::vector<const float*> rows_;
  Matrix<float> encoded_;
  Matrix<float> logits_;
};

// Predicts the word that follows a record, which is the start of a line.
std::unique_ptr<Predictor> make_next_word_predictor(const Model& model);

}  // namespace wordkiln
