#include "wordkiln/kernels/row_index.h"

#include <utility>

#include "wordkiln/base/error.h"

namespace wordkiln {

RowIndex::RowIndex(size_t height) {
  if (height > kAbsent) throw Error("height {} is outside [0, {}]", height, kAbsent);
  slots_.assign(height, kAbsent);
}

void RowIndex::declare(std::span<const int64_t> ids) {
  for (const int64_t id : ids) {
    if (id != kNoId) check_index("row", id, height());
  }
  for (const int64_t id : ids) {
    if (id != kNoId) declared_.push_back(static_cast<uint32_t>(id));
  }
}

void RowIndex::declare(std::span<const uint32_t> ids) {
  for (const uint32_t id : ids) check_index("row", id, height());
  declared_.insert(declared_.end(), ids.begin(), ids.end());
}

void RowIndex::finish(size_t capacity) {
  sort_unique(declared_);
  check_capacity(declared_.size(), capacity);
  const std::vector<uint32_t> declared = std::move(declared_);
  clear();
  for (const uint32_t row : declared) add(row);
}

void RowIndex::clear() {
  for (const uint32_t row : rows_) slots_[row] = kAbsent;
  rows_.clear();
  declared_.clear();
  ++generation_;
}

void RowIndex::check(size_t capacity) const {
  check_capacity(size(), capacity);
  for (size_t slot = 0; slot < size(); ++slot) {
    if (slot_of(rows_[slot]) == slot) continue;
    throw Error("slot {} holds row {}, whose slot is {}", slot, rows_[slot], slots_[rows_[slot]]);
  }
  const auto absent = static_cast<size_t>(std::count(slots_.begin(), slots_.end(), kAbsent));
  check_size("the set of rows with a slot", height() - absent, size());
}

void check_capacity(size_t rows, size_t capacity) {
  if (rows > capacity) throw Error("{} rows do not fit in a fixed buffer of {}", rows, capacity);
}

}  // namespace wordkiln
