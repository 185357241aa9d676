#include "wordkiln/fasttext/row_panels.h"

#include <cstring>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/float4.h"

namespace wordkiln {

RowPanels::RowPanels(const WeightTable& table, std::span<const uint32_t> ids)
    : columns_(divide_up(ids.size(), kRows), table.cols() * kRows), scales_(size() * kRows) {
  std::vector<float> row(table.cols());
  for (size_t place = 0; place < ids.size(); ++place) {
    table.copy_unscaled_row(ids[place], row.data(), 1);
    scales_[place] = table.scale_of(ids[place]);
    float* lane = columns_[place / kRows] + place % kRows;
    for (size_t i = 0; i < row.size(); ++i) lane[i * kRows] = row[i];
  }
}

void RowPanels::multiply(size_t panel, std::span<const float> x, float* products) const {
  const auto* column = reinterpret_cast<const Float4*>(columns_[panel]);
  Float4 sums[kRows / 4] = {};
  for (const float value : x) {
#pragma GCC unroll 4  // or the sums would live in memory
    for (Float4& sum : sums) sum += *column++ * value;
  }
  Float4 zeros = {};  // unless a product is infinite or NaN
#pragma GCC unroll 4
  for (size_t v = 0; v < kRows / 4; ++v) {
    Float4 scaled;
    std::memcpy(&scaled, &scales_[panel * kRows + 4 * v], sizeof scaled);
    scaled *= sums[v];
    zeros += scaled * 0;
    std::memcpy(products + 4 * v, &scaled, sizeof scaled);
  }
  if (zeros[0] + zeros[1] + zeros[2] + zeros[3] != 0) {
    throw Error(
        "the model has weights that are not finite; it is damaged, or its training diverged");
  }
}

}  // namespace wordkiln
