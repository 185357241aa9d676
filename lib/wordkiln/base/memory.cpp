#include "wordkiln/base/memory.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "wordkiln/base/cgroups.h"

namespace wordkiln {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
// From here on, fewer TLB misses are worth the rest of a huge page.
constexpr size_t kLargeBuffer = kHugePage / 4;

}  // namespace

AlignedBuffer::AlignedBuffer(size_t count, size_t item_bytes) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, item_bytes, &bytes)) throw std::bad_alloc();
  if (bytes == 0) return;
  void* memory = nullptr;
  if (bytes < kLargeBuffer) {
    memory = std::aligned_alloc(kCacheLine, round_up(bytes, kCacheLine));
    if (memory == nullptr) throw std::bad_alloc();
    std::memset(memory, 0, bytes);
  } else {
    bytes = std::max(bytes, round_up(bytes, kHugePage));  // Linux then aligns it too
    memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    madvise(memory, bytes, MADV_HUGEPAGE);
  }
  memory_ = {memory, Release{bytes}};
}

void AlignedBuffer::Release::operator()(void* memory) const {
  if (bytes < kLargeBuffer) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

uint64_t usable_memory() {
  auto bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0) {
    bytes = std::min<uint64_t>(bytes, limit.rlim_cur);
  }
  return std::min(bytes, Cgroups().memory_limit().value_or(bytes));
}

}  // namespace wordkiln
