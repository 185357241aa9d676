#include "wordkiln/classifier/sparse_rows.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/bfloat16.h"

namespace wordkiln {
namespace {

TEST_CASE("sparse rows of any length add up as dense ones do, from any column on") {
  constexpr size_t kRows = 70;
  constexpr size_t kWidth = 200;
  constexpr size_t kRun = 7;
  Random random(1);
  std::vector<uint64_t> offsets{0};
  std::vector<uint32_t> columns;
  std::vector<uint16_t> values;
  IdGroups vector;
  std::vector<float> expected(kWidth);
  for (uint32_t row = 0; row < kRows; ++row) {
    const double density = row % 3 == 0 ? 0.01 : static_cast<double>(row) / (kRows - 2);
    vector.ids.push_back(row);
    vector.values.push_back(static_cast<float>(1 + row));
    for (uint32_t column = 0; column < kWidth; ++column) {
      if (random.uniform() >= density) continue;
      const auto weight = static_cast<float>(1 + random.below(9));
      columns.push_back(column);
      values.push_back(BFloat16::narrow(weight).bits);
      expected[column] += vector.values.back() * weight;
    }
    offsets.push_back(columns.size());
  }
  const Model model{.tensors = {{kFeatureScales, Tensor::of(std::vector<float>(kRows))},
                                {kSparseOffsets, Tensor::of(offsets)},
                                {kSparseColumns, Tensor::of(columns)},
                                {kSparseValues, Tensor::of(values)}}};
  const SparseRows rows(model, kWidth);

  std::vector<float> sums(kWidth);
  rows.add(vector, sums);
  CHECK(sums == expected);
  for (size_t first = 0; first + kRun <= kWidth; ++first) {
    sums.assign(kRun, 0);
    rows.add_columns(vector, first, sums);
    CHECK(std::equal(sums.begin(), sums.end(), &expected[first]));
  }
}

}  // namespace
}  // namespace wordkiln
