#include "wordkiln/kernels/checks.h"

#include "wordkiln/base/error.h"

namespace wordkiln {

void throw_out_of_range(std::string_view what, int64_t value, size_t limit) {
  throw Error("{} {} is outside [0, {})", what, value, limit);
}

void check_size(std::string_view what, size_t size, size_t expected) {
  if (size != expected) throw Error("the size of {} is {}, but must be {}", what, size, expected);
}

void check_shape(std::string_view what, size_t rows, size_t cols, size_t expected_rows,
                 size_t expected_cols) {
  if (rows == expected_rows && cols == expected_cols) return;
  throw Error("the shape of {} is {} x {}, but must be {} x {}", what, rows, cols, expected_rows,
              expected_cols);
}

void check_between(std::string_view what, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return;
  throw Error("{} {} is outside [{}, {}]", what, value, lowest, highest);
}

}  // namespace wordkiln
