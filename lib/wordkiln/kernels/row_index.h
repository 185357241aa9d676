#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/kernels/checks.h"

namespace wordkiln {

// Which rows a row-sparse matrix stores, and in which slots. Several matrices may share one.
class RowIndex {
 public:
  static constexpr uint32_t kAbsent = UINT32_MAX;
  // Skipped in a list of declared ids.
  static constexpr int64_t kNoId = -1;

  explicit RowIndex(size_t height);

  size_t height() const { return slots_.size(); }
  size_t size() const { return rows_.size(); }
  // The row in each slot.
  std::span<const uint32_t> rows() const { return rows_; }
  // The slot of each row, or kAbsent.
  std::span<const uint32_t> slots() const { return slots_; }
  uint32_t slot_of(int64_t row) const { return slots_[check_index("row", row, height())]; }
  // The slot of `row`, which takes the next one if it is absent.
  uint32_t add(int64_t row) {
    uint32_t& slot = slots_[check_index("row", row, height())];
    if (slot == kAbsent) {
      rows_.push_back(static_cast<uint32_t>(row));
      slot = static_cast<uint32_t>(rows_.size() - 1);
    }
    return slot;
  }

  // Collects ids for `finish`, in any order and any number of calls.
  void declare(std::span<const int64_t> ids);
  void declare(std::span<const uint32_t> ids);
  // Makes the declared rows the only ones, in ascending order. More than `capacity` is an error.
  void finish(size_t capacity = SIZE_MAX);

  // Takes time in proportion to the rows in use.
  void clear();
  // Changes whenever slots lose their meaning, so that each sharer knows to drop its values.
  uint64_t generation() const { return generation_; }

  // Throws unless the two maps are each other's inverse and the rows fit in `capacity`.
  void check(size_t capacity = SIZE_MAX) const;

 private:
  std::vector<uint32_t> rows_;
  std::vector<uint32_t> slots_;
  std::vector<uint32_t> declared_;
  uint64_t generation_ = 0;
};

void check_capacity(size_t rows, size_t capacity);

template <class Id>
void sort_unique(std::vector<Id>& ids) {
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

}  // namespace wordkiln
