#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "wordkiln/base/matrix.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// Multiplies feature vectors by a classifier's SparseWeights. Copies share the data, and any number
// of threads may use one at once.
class SparseRows {
 public:
  struct Row {
    const uint32_t* columns;
    const uint16_t* values;
    size_t size;
  };

  SparseRows(const Model& model, size_t width);

  size_t size() const { return weights_.offsets.shape[0] - 1; }
  Row operator[](size_t id) const {
    return {columns_ + offsets_[id], values_ + offsets_[id], offsets_[id + 1] - offsets_[id]};
  }

  // Adds the vector's weighted rows to `sums`, which has the whole width.
  void add(const IdGroups& vector, std::span<float> sums) const;
  // The same for the columns from `first` on, as many as `sums` has.
  void add_columns(const IdGroups& vector, size_t first, std::span<float> sums) const;

 private:
  // Sets `starts` to where each of a few rows reaches `column`.
  void seek(std::span<const uint32_t> ids, size_t column, uint64_t* starts) const;

  SparseWeights weights_;
  const uint64_t* offsets_;
  const uint32_t* columns_;
  const uint16_t* values_;
  // Every few of `columns_`. A search of these stays in the cache, and leaves one line to read.
  std::shared_ptr<const Matrix<uint32_t>> samples_;
};

}  // namespace wordkiln
