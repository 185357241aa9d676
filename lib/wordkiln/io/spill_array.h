#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

#include "wordkiln/io/descriptor.h"
#include "wordkiln/io/limits.h"

namespace wordkiln {

// Growable bytes that move from memory to a mapped file once they pass `memory_limit`. The file
// has no name, so not even a kill leaves it behind.
class SpillBuffer {
 public:
  static constexpr size_t kMemoryLimit = 128 * kMebibyte;

  // An empty `temp_dir` means $TMPDIR, or else /var/tmp.
  explicit SpillBuffer(std::string temp_dir, size_t memory_limit = kMemoryLimit);
  SpillBuffer(SpillBuffer&& other) noexcept;
  SpillBuffer& operator=(SpillBuffer&& other) noexcept;
  ~SpillBuffer();

  char* data() const { return data_; }
  size_t size() const { return size_; }
  bool spilled() const { return static_cast<bool>(file_); }

  // Growing may move the bytes, and throws Error if the disk is full.
  void resize(size_t size) {
    if (size > capacity_) grow(size);
    size_ = size;
  }
  void shrink_to_fit();

 private:
  void grow(size_t size);
  void move_to_file(size_t capacity);
  void reserve_disk(const Descriptor& file, size_t from, size_t to) const;

  std::string temp_dir_;
  size_t memory_limit_;
  Descriptor file_;
  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

// A vector of plain values on a SpillBuffer.
template <class T>
requires std::is_trivially_copyable_v<T>
class SpillArray {
 public:
  explicit SpillArray(std::string temp_dir, size_t memory_limit = SpillBuffer::kMemoryLimit)
      : bytes_(std::move(temp_dir), memory_limit) {}

  size_t size() const { return bytes_.size() / sizeof(T); }
  bool spilled() const { return bytes_.spilled(); }
  std::span<T> items() { return {reinterpret_cast<T*>(bytes_.data()), size()}; }
  std::span<const T> items() const { return {reinterpret_cast<const T*>(bytes_.data()), size()}; }

  // Adds `count` items of unspecified value and returns them.
  std::span<T> extend(size_t count) {
    bytes_.resize(bytes_.size() + count * sizeof(T));
    return items().last(count);
  }
  void append(std::span<const T> more) {
    if (!more.empty()) std::memcpy(extend(more.size()).data(), more.data(), more.size_bytes());
  }
  void push_back(const T& item) { extend(1).front() = item; }
  // Keeps the first `count` items and frees the rest.
  void truncate(size_t count) {
    bytes_.resize(count * sizeof(T));
    bytes_.shrink_to_fit();
  }

 private:
  SpillBuffer bytes_;
};

}  // namespace wordkiln
