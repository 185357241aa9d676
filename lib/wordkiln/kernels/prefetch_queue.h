#pragma once

#include <algorithm>
#include <cstddef>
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

// The cache lines that the next block will need. The kernels request a few for each tile or
// example of this block: a burst would overflow the CPU's miss buffers.
class PrefetchQueue {
 public:
  void push(const void* row, size_t bytes) {
    const size_t count = divide_up(bytes, kCacheLine);
    if (size_ + count > lines_.size()) lines_.resize(2 * (size_ + count));
    const char** lines = lines_.data() + size_;
    for (size_t i = 0; i < count; ++i) lines[i] = static_cast<const char*>(row) + i * kCacheLine;
    size_ += count;
  }

  void issue_some() {
    ++chances_;
    issue_up_to(std::min(next_ + pace_, size_));
  }

  // Ends a block, and sets the pace that would have spread its lines evenly.
  void issue_rest() {
    issue_up_to(size_);
    pace_ = divide_up(size_, std::max<size_t>(chances_, 1));
    size_ = next_ = chances_ = 0;
  }

 private:
  void issue_up_to(size_t end) {
    const char* const* lines = lines_.data();
    for (size_t at = next_; at < end; ++at) prefetch_for_writing(lines[at]);
    next_ = end;
  }

  std::vector<const char*> lines_;
  size_t size_ = 0;
  size_t next_ = 0;
  size_t pace_ = 1;
  size_t chances_ = 0;
};

}  // namespace wordkiln
