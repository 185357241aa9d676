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

void check_offsets(std::span<const size_t> offsets, size_t groups, size_t entries) {
  check_size("the offsets", offsets.size(), groups + 1);
  if (offsets.front() != 0 || offsets.back() != entries) {
    throw Error("the offsets run from {} to {}, but must from 0 to {}", offsets.front(),
                offsets.back(), entries);
  }
  for (size_t i = 0; i < groups; ++i) check_index("offset", offsets[i], offsets[i + 1] + 1);
}

void check_between(std::string_view what, double value, double lowest, double highest) {
  if (value >= lowest && value <= highest) return;
  throw Error("{} {} is outside [{}, {}]", what, value, lowest, highest);
}

}  // namespace wordkiln
