#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/base/matrix.h"
#include "wordkiln/io/record.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

enum class VectorTable { input, output };

// A vector for each word of a model, however the model stores them. The model must outlive this.
// Any number of threads may use it at once.
class WordVectors {
 public:
  // Throws Error if the model has no such vectors.
  explicit WordVectors(const Model& model, VectorTable table = VectorTable::input);

  const Vocabulary& words() const { return *words_; }
  size_t size() const { return words_->size(); }
  size_t dim() const { return table_.cols; }

  // The id of a word as a user typed it: as it stands or, failing that, as the model's tokenizer
  // rewrites it. Vocabulary::kAbsent if it has none.
  uint32_t find(std::string_view word) const;

  // Each `out` has `dim()` entries.
  void copy_vector(size_t id, std::span<float> out) const;
  // False, with `out` zeroed, if the model has no vector for `word`.
  bool lookup(std::string_view word, std::span<float> out) const;
  // The mean of the unit vectors of the record's words; zero if none has a vector.
  void sentence_vector(const Record& record, std::span<float> out) const;

  // The vectors of the first `count` words, or of `ids`, scaled to unit length.
  Matrix<float> unit_vectors(size_t count) const;
  Matrix<float> unit_vectors(std::span<const uint32_t> ids) const;

 private:
  const Model* model_;
  const Vocabulary* words_;
  MatrixView<const float> table_;
};

// Scales `vector` to unit length. Returns false, and leaves it, if it is zero.
bool normalize(std::span<float> vector);

}  // namespace wordkiln
