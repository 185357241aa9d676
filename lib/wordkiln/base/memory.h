#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace wordkiln {

inline constexpr size_t kCacheLine = 64;

constexpr size_t divide_up(size_t value, size_t divisor) { return (value + divisor - 1) / divisor; }
constexpr size_t round_up(size_t value, size_t unit) { return divide_up(value, unit) * unit; }

// Zeroed memory that starts on a cache line. A large buffer asks for huge pages, because training
// reads its tables at random and would otherwise miss the TLB on most rows.
class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  AlignedBuffer(size_t count, size_t item_bytes);

  void* data() const { return memory_.get(); }

 private:
  struct Release {
    size_t bytes;
    void operator()(void* memory) const;
  };
  std::unique_ptr<void, Release> memory_;
};

// The bytes that this process may use: the least of the machine's memory and of its limits.
uint64_t usable_memory();

}  // namespace wordkiln
