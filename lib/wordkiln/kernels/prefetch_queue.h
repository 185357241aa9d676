#pragma once

#include <cstddef>
#include <vector>

#include "wordkiln/base/memory.h"

namespace wordkiln {

// Rows that the next block will need. The dense kernels request one for each tile that they
// compute: asking for all at once would fill the CPU's miss buffers and stall it.
class PrefetchQueue {
 public:
  void push(const void* row, size_t bytes) {
    rows_.push_back({static_cast<const char*>(row), bytes});
  }

  void issue_one() {
    if (next_ == rows_.size()) return;
    const Row row = rows_[next_++];
    for (size_t at = 0; at < row.bytes; at += kCacheLine) __builtin_prefetch(row.start + at);
  }

  void issue_rest() {
    while (next_ < rows_.size()) issue_one();
    rows_.clear();
    next_ = 0;
  }

 private:
  struct Row {
    const char* start;
    size_t bytes;
  };
  std::vector<Row> rows_;
  size_t next_ = 0;
};

}  // namespace wordkiln
