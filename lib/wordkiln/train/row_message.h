#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/base/matrix.h"

namespace wordkiln {

// Changes to rows as ranks send them: the ids, then each row's values as bfloat16. Eight values are
// handled at a time, so every row given must be padded as a `Matrix` pads it.
class RowMessage {
 public:
  // Row `id` of `after` less that of `before`, for each of `ids`.
  static void write_differences(std::span<const uint32_t> ids, MatrixView<const float> after,
                                MatrixView<const float> before, std::string& bytes);
  // Row k of `changes` is that of ids[k].
  static void write(std::span<const uint32_t> ids, MatrixView<const float> changes,
                    std::string& bytes);

  // Reads `bytes`, which must outlive it.
  RowMessage(std::string_view bytes, size_t cols);

  std::span<const uint32_t> ids() const { return ids_; }
  // The change to row ids()[k].
  void read(size_t k, float* change) const;
  // Adds each change to its row of `rows`, and sets that row of `copies` to the result.
  void add_to(MatrixView<float> rows, MatrixView<float> copies) const;

 private:
  size_t groups_;  // of eight values, in a row
  std::span<const uint32_t> ids_;
};

}  // namespace wordkiln
