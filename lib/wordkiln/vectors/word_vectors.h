#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/io/record.h"
#include "wordkiln/model/model.h"
#include "wordkiln/model/subword_index.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/vectors/types.h"

namespace wordkiln {

// A vector for each word of a model, however the model stores them. The model must outlive this.
// Any number of threads may use it at once. With subwords, a word's vector is the mean of its own
// row and those of its character n-grams, which unknown words have too.
class WordVectors {
 public:
  // Throws Error if the model has no such vectors.
  explicit WordVectors(const Model& model, VectorTable table = VectorTable::chosen);

  const Vocabulary& words() const { return *words_; }
  size_t size() const { return words_->size(); }
  size_t dim() const { return table_.cols(); }

  // The id of a word as a user typed it: as it stands or, failing that, as the model's tokenizer
  // rewrites it. Vocabulary::kAbsent if it has none.
  uint32_t find(std::string_view word) const;
  // The words that a record lists. Its whole text is one if the model has it, as in "green tea".
  std::vector<std::string> query_words(const Record& record) const;

  // Each `out` has `dim()` entries.
  void copy_vector(size_t id, std::span<float> out) const;
  // False, with `out` zeroed, if the model has no vector for `word`.
  bool lookup(std::string_view word, std::span<float> out) const;
  // The mean of the unit vectors of the record's words; zero if none has a vector.
  void sentence_vector(const Record& record, std::span<float> out) const;

  // A row for each word, and perhaps more rows after those. A copy only where they must be
  // computed.
  Tensor dense() const;

  // The vectors of `ids`, scaled to unit length.
  Matrix<float> unit_vectors(std::span<const uint32_t> ids, const Context& context) const;

 private:
  void open_sum();
  bool spell(uint32_t id, std::string_view word, std::span<float> out) const;

  const Model* model_;
  const Vocabulary* words_;
  WeightTable table_;
  SubwordIndex subwords_;
  // Of a sum: its second table, and the mean over the vocabulary that is taken from it.
  WeightTable added_;
  std::vector<float> centre_;
};

// Under hsigmoid the output rows belong to tree nodes, and `word_vectors` does not apply.
inline bool sums_word_vectors(const Options& options) {
  return options.word_vectors == WordVectorKind::sum && options.loss != LossKind::hsigmoid;
}

// Under dbow a word has only the row by which documents predict it, and under hsigmoid not that.
inline bool has_only_document_vectors(const Model& model) {
  return !model.documents.empty() && !has_table(model, kInputTable) &&
         model.options.loss == LossKind::hsigmoid;
}

// `model` with its words' vectors as its input rows, for what can keep only that table.
Model with_vectors_as_input(Model model);

// Scales `vector` to unit length. Returns false, and zeroes it, if it has no direction.
bool normalize(std::span<float> vector);
// 0 if either vector is zero.
double cosine(std::span<const float> a, std::span<const float> b);

}  // namespace wordkiln
