#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/base/progress.h"
#include "wordkiln/kernels/row_index.h"

namespace wordkiln {

// What happens when a row that is not stored is asked for.
enum class RowVariant {
  plain,      // an error; rows are added through the index
  auto_grow,  // it takes the next slot, filled with zeros
  cache,      // it takes the next slot, filled from a dense source, and is never written back
  prefetch,   // an error; rows are declared to the index, and then `finish` is called
};

template <class T>
struct RowSparseSetup {
  RowVariant variant = RowVariant::plain;
  // What a cache copies from. It must outlive the matrix.
  MatrixView<const T> source;
  // Storage that cannot grow. Without it the matrix has its own, padded as a `Matrix` is.
  std::optional<MatrixView<T>> buffer;
  // Is warned, once, when growing storage holds more than half of the rows.
  Progress* progress = nullptr;
};

// A height x cols matrix of float, double or BFloat16 that stores only some rows, packed in slots.
// Any non-const call may move the storage, unless it only asks for rows that are stored already.
template <class T>
class RowSparseMatrix {
 public:
  RowSparseMatrix(size_t height, size_t cols, RowSparseSetup<T> setup = {});
  // Shares an index with other matrices. Rows that they add are this one's too after its next
  // non-const call, such as `fit`; when one of them clears the index, all lose their values.
  RowSparseMatrix(std::shared_ptr<RowIndex> index, size_t cols, RowSparseSetup<T> setup = {});

  size_t height() const { return index_->height(); }
  size_t cols() const { return storage_.cols; }
  RowVariant variant() const { return setup_.variant; }
  RowIndex& index() { return *index_; }
  const RowIndex& index() const { return *index_; }
  const std::shared_ptr<RowIndex>& shared_index() const { return index_; }
  // The row in each slot.
  std::span<const uint32_t> ids() const { return index_->rows(); }

  // The row `id`, by the variant's rule.
  T* row(int64_t id) {
    const uint32_t slot = index_->slot_of(id);
    return is_ready(slot) ? storage_[slot] : admit(id);
  }
  // Sets rows[k] to row(ids[k]), after any growth, so that all the pointers are valid together.
  void fetch(std::span<const uint32_t> ids, std::vector<T*>& rows);
  // Throws what `fetch` would, or with `after_clear` what it would if `clear` came first.
  void check_fetch(std::span<const uint32_t> ids, bool after_clear = false) const;

  // The row `id` if it is stored, whatever the variant, and else an error. Threads may call these
  // at the same time.
  T* stored_row(int64_t id) { return storage_[stored_slot(id)]; }
  const T* stored_row(int64_t id) const { return storage_[stored_slot(id)]; }
  // The stored rows, slot by slot. Threads may call these at the same time.
  MatrixView<T> slots() { return storage_.slice(0, fitted_size()); }
  MatrixView<const T> slots() const { return storage_.slice(0, fitted_size()); }
  // Those, and the slots that later rows will take. Only good for prefetching.
  MatrixView<const T> storage() const { return storage_; }

  // Sizes the storage to the index, and fills the new slots.
  void fit();
  // Numbers the rows declared to the index in ascending order, and gives each a zeroed slot.
  void finish();
  // Zeroes the used slots and empties the index, in time proportional to their number.
  void clear();
  // Throws unless the index is consistent and fits the storage.
  void check() const { index_->check(capacity()); }

 private:
  bool is_ready(uint32_t slot) const { return slot < ready_ && is_current(); }
  bool is_current() const { return generation_ == index_->generation(); }
  bool grows() const {
    return variant() == RowVariant::auto_grow || variant() == RowVariant::cache;
  }
  size_t capacity() const { return setup_.buffer ? storage_.rows : SIZE_MAX; }
  uint32_t stored_slot(int64_t id) const {
    const uint32_t slot = index_->slot_of(id);
    if (!is_ready(slot)) throw_absent(id);
    return slot;
  }
  [[noreturn]] void throw_absent(int64_t id) const;
  size_t fitted_size() const;
  T* admit(int64_t id);
  void reserve(size_t slots);

  std::shared_ptr<RowIndex> index_;
  RowSparseSetup<T> setup_;
  Matrix<T> owned_;
  MatrixView<T> storage_;
  size_t ready_ = 0;  // slots that hold values; the others are zero, unless a cache will fill them
  std::vector<uint32_t> absent_;
  uint64_t generation_ = 0;
};

// The rows of one thread: those whose id is `thread` modulo `threads`. Threads with different
// shards need no lock between them.
struct Shard {
  size_t thread = 0;
  size_t threads = 1;

  bool owns(uint32_t id) const { return id % threads == thread; }
};

// to[id] += from[id] for the shard's stored rows, whose ids are appended to `touched`. For sums
// that repeat, add several matrices in a fixed order; `sort_unique` the list before an update.
template <class T>
void add_shard(const RowSparseMatrix<T>& from, Shard shard, MatrixView<T> to,
               std::vector<uint32_t>& touched);
// The same into rows that `to` must store already.
template <class T>
void add_shard(const RowSparseMatrix<T>& from, Shard shard, RowSparseMatrix<T>& to);
// Zeroes the shard's values. The index stays.
template <class T>
void zero_shard(RowSparseMatrix<T>& matrix, Shard shard);

// Moves each stored value towards 0 by rate * strength. Rows that reach zero keep their slots.
template <class T>
void apply_l1(RowSparseMatrix<T>& matrix, double rate, double strength);

}  // namespace wordkiln
