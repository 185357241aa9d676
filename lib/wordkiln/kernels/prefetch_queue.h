#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/memory.h"

namespace wordkiln {

// Asks for a cache line as its only owner, which saves a second trip when it is then written.
inline void prefetch_for_writing(const void* address) {
#ifdef __x86_64__
  // The builtin gives this only under -mprfchw. The few CPUs that lack it take it as a no-op.
  asm("prefetchw %0" : : "m"(*static_cast<const char*>(address)));
#else
  __builtin_prefetch(address, 1);
#endif
}

inline void prefetch_row(std::span<const float> row) {
  for (size_t at = 0; at < row.size(); at += kCacheLine / sizeof(float)) {
    prefetch_for_writing(&row[at]);
  }
}

// The rows that the next block will need. The kernels request a few cache lines for each tile or
// example of this block: a burst would overflow the CPU's miss buffers.
class PrefetchQueue {
 public:
  // Queues row_of(id) for each id. Rows start at a cache line and have `cols` values.
  template <class RowOf>
  void push(std::span<const uint32_t> ids, size_t cols, const RowOf& row_of) {
    const size_t lines = divide_up(cols * sizeof(float), kCacheLine);
    const size_t count = divide_up(ids.size(), kBatchRows);
    if (size_ + count > batches_.size()) batches_.resize(2 * (size_ + count));
    Batch* batch = batches_.data() + size_;
    for (size_t first = 0; first < ids.size(); first += kBatchRows, ++batch) {
      for (size_t r = 0; r < kBatchRows; ++r) {
        batch->rows[r] = row_of(ids[std::min(first + r, ids.size() - 1)]);
      }
      batch->cols = cols;
    }
    size_ += count;
    requests_ += count * lines;
  }

  void issue_some() {
    ++chances_;
    for (credit_ += pace_; credit_ >= kOneRequest && next_ < size_; credit_ -= kOneRequest) issue();
  }

  // Ends a block, and sets the pace that would have spread its requests evenly.
  void issue_rest() {
    while (next_ < size_) issue();
    pace_ = divide_up(requests_ * kOneRequest, std::max<size_t>(chances_, 1));
    size_ = next_ = requests_ = chances_ = credit_ = 0;
  }

 private:
  // A row's first line misses the TLB, which stalls the CPU; several rows' misses overlap.
  static constexpr size_t kBatchRows = 8;
  static constexpr size_t kOneRequest = 2;

  struct Batch {
    const float* rows[kBatchRows];
    size_t cols;
  };

  // Requests the next line of each row of a batch.
  void issue() {
    const Batch& batch = batches_[next_];
#pragma GCC unroll 8
    for (const float* row : batch.rows) prefetch_for_writing(row + column_);
    column_ += kCacheLine / sizeof(float);
    const bool done = column_ >= batch.cols;
    next_ += done ? 1 : 0;
    column_ = done ? 0 : column_;
  }

  std::vector<Batch> batches_;
  size_t size_ = 0;
  size_t next_ = 0;
  size_t column_ = 0;
  size_t requests_ = 0;
  size_t chances_ = 0;
  size_t pace_ = kOneRequest;
  size_t credit_ = 0;
};

}  // namespace wordkiln
