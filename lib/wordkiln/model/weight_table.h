#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "wordkiln/base/matrix.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

// A quantised table, laid out as fastText does it. Each row is cut into pieces of `piece_width`
// columns (the last may be narrower), and each piece is one byte.
struct CodedTable {
  static constexpr size_t kLevels = 256;
  // Without centroids a piece is one column, and its value is its byte less this.
  static constexpr int kZeroCode = 128;

  size_t cols = 0;
  size_t piece_width = 1;
  Tensor codes;  // u8, rows x pieces
  // Optional, f32. For each piece in turn, the kLevels vectors that its bytes stand for.
  Tensor centroids;
  // Optional. Row i is multiplied by scales[scale_codes[i]].
  Tensor scale_codes;
  Tensor scales;

  bool has_centroids() const { return !centroids.shape.empty(); }
  bool has_scales() const { return !scales.shape.empty(); }

  // Replaces the model's table `name` with this one, as the tensors NAME.codes and so on.
  void store(Model& model, const std::string& name) const;
};

// Reads a table of a model, whether it is f32 at any alignment, 8-bit or product-quantised. Copies
// share the data and keep it alive. Any number of threads may use one at once.
class WeightTable {
 public:
  WeightTable() = default;
  // Throws Error if the table is missing or its parts do not fit each other.
  WeightTable(const Model& model, const std::string& name);

  size_t rows() const { return rows_; }
  size_t cols() const { return cols_; }
  // Null for a table of floats.
  const CodedTable* coded() const { return is_coded_ ? &coded_ : nullptr; }

  void copy_row(size_t id, float* out) const { copy_unscaled_row(id, out, scale_of(id)); }
  // A quantised row is `scale_of` times the row that this gives for a `factor` of 1.
  void copy_unscaled_row(size_t id, float* out, float factor) const;
  float scale_of(size_t id) const { return scales_ == nullptr ? 1 : scales_[scale_codes_[id]]; }

  // sum += weights[i] * row ids[i], one row after another. Null `weights` are all 1. `sum` has
  // `cols()` entries.
  void add_rows(std::span<const uint32_t> ids, const float* weights, float* sum) const;

  Matrix<float> gather(std::span<const uint32_t> ids) const;
  // The whole table as an aligned f32 matrix, which is a copy unless it is one already.
  Tensor dense() const;
  // This table, but decoded if it is quantised and small, so that its rows are faster to read.
  WeightTable decoded_if_small() const;

 private:
  void open_dense(const Tensor& tensor);
  void open_coded(const Model& model, const std::string& name);
  const char* bytes_of(size_t id) const { return bytes_ + id * row_stride_; }

  size_t rows_ = 0;
  size_t cols_ = 0;
  bool is_coded_ = false;
  bool readable_in_place_ = false;
  Tensor floats_;
  CodedTable coded_;

  const char* bytes_ = nullptr;  // the floats or the codes
  size_t row_bytes_ = 0;
  size_t row_stride_ = 0;
  const uint8_t* scale_codes_ = nullptr;
  const float* scales_ = nullptr;
};

// Whether the model has a table of this name, in any form.
bool has_table(const Model& model, const std::string& name);
// Removes it, if it is there.
void erase_table(Model& model, const std::string& name);
// `model` with every quantised table turned back into floats.
Model with_float_tables(Model model);

}  // namespace wordkiln
