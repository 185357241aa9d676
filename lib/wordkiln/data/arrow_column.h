#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "wordkiln/data/arrow_abi.h"

namespace wordkiln {

// Reads the cells of an Arrow array as text: strings, bytes, numbers and booleans, plain or in a
// dictionary, and lists of those.
class ArrowColumn {
 public:
  ArrowColumn(const ArrowSchema& schema, const ArrowArray& array)
      : schema_(schema), array_(array) {}

  static bool can_read(const ArrowSchema& schema);
  // A map or a struct, of plain values.
  static bool is_map(const ArrowSchema& schema);

  bool is_list() const { return schema_.format[0] == '+'; }
  bool holds_numbers() const;
  bool is_null(int64_t row) const;

  // Empty for a null or NaN. It lasts until `scratch` changes.
  std::string_view text(int64_t row, std::string& scratch) const;

  // A list's cell is the rows of `items` from the first of these up to the second.
  std::pair<int64_t, int64_t> extent(int64_t row) const;
  ArrowColumn items() const { return child(0); }

  // Calls visit(key, value) for each entry in a cell of a column that `is_map`.
  void for_each_entry(int64_t row,
                      const std::function<void(std::string_view, std::string_view)>& visit) const;

 private:
  ArrowColumn child(int64_t index) const {
    return {*schema_.children[index], *array_.children[index]};
  }
  template <class T>
  T value(int64_t row) const;
  bool bit(int buffer, int64_t row) const;
  int64_t integer(int64_t row) const;
  std::string_view viewed_text(int64_t row) const;

  const ArrowSchema& schema_;
  const ArrowArray& array_;
};

}  // namespace wordkiln
