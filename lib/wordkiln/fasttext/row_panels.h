#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/model/weight_table.h"

namespace wordkiln {

// A table laid out for dot products that round as a plain loop does, on any CPU. The rows of a
// panel take one lane each, so each adds its terms from first to last.
class RowPanels {
 public:
  static constexpr size_t kRows = 16;

  RowPanels() = default;
  // Takes the rows `ids` of `table`, in that order. The last panel is filled up with zeros.
  RowPanels(const WeightTable& table, std::span<const uint32_t> ids);

  size_t size() const { return columns_.rows(); }
  // Writes the products of `x` with the panel's kRows rows. Throws Error if one is not finite.
  void multiply(size_t panel, std::span<const float> x, float* products) const;

 private:
  Matrix<float> columns_;      // for each panel, its columns one after another
  std::vector<float> scales_;  // fastText applies a quantised row's scale to the finished sum
};

}  // namespace wordkiln
