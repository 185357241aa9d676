#include "wordkiln/train/row_message.h"

#include <doctest/doctest.h>

#include <cmath>
#include <vector>

namespace wordkiln {

TEST_CASE("a message changes the rows that it names, to within bfloat16's rounding") {
  for (const size_t cols : {1, 8, 13, 100}) {
    Matrix<float> before(4, cols);
    Matrix<float> after(4, cols);
    for (size_t i = 0; i < 4 * cols; ++i) {
      before[i / cols][i % cols] = 1000;
      after[i / cols][i % cols] = 1000 + std::sin(static_cast<float>(i + 1));
    }
    std::string bytes;
    RowMessage::write_differences(std::vector<uint32_t>{1, 3}, after.view(), before.view(), bytes);
    Matrix<float> copies(4, cols);
    RowMessage(bytes, cols).add_to(before.view(), copies.view());
    for (size_t col = 0; col < cols; ++col) {
      CHECK(std::abs(before[3][col] - after[3][col]) <= 1.0 / 500);
      CHECK(copies[1][col] == before[1][col]);
      CHECK(before[2][col] == 1000);
      CHECK(copies[2][col] == 0);
    }
  }
}

}  // namespace wordkiln
