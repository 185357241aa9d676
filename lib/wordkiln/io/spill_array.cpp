#include "wordkiln/io/spill_array.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <new>

#include "wordkiln/base/error.h"
#include "wordkiln/base/memory.h"

namespace wordkiln {
namespace {

constexpr size_t kGranule = size_t{1} << 16;  // a whole number of pages on every platform
constexpr size_t kLargestStep = 64 * kMebibyte;

char* mapped(void* memory) {
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(memory);
}

}  // namespace

SpillBuffer::SpillBuffer(std::string temp_dir, size_t memory_limit)
    : temp_dir_(temp_directory(std::move(temp_dir))),
      memory_limit_(std::min<uint64_t>(memory_limit, usable_memory() / 4)) {}

SpillBuffer::SpillBuffer(SpillBuffer&& other) noexcept : memory_limit_(other.memory_limit_) {
  *this = std::move(other);
}

SpillBuffer& SpillBuffer::operator=(SpillBuffer&& other) noexcept {
  std::swap(temp_dir_, other.temp_dir_);
  std::swap(memory_limit_, other.memory_limit_);
  std::swap(file_, other.file_);
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(capacity_, other.capacity_);
  return *this;
}

SpillBuffer::~SpillBuffer() {
  if (data_ != nullptr) munmap(data_, capacity_);
}

void SpillBuffer::grow(size_t size) {
  const size_t step = std::min(capacity_ / 2, kLargestStep);
  const size_t capacity = round_up(std::max(size, capacity_ + step), kGranule);
  if (!spilled() && capacity > memory_limit_) {
    move_to_file(capacity);
  } else if (data_ == nullptr) {
    data_ =
        mapped(mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  } else {
    if (spilled()) reserve_disk(file_, capacity_, capacity);
    data_ = mapped(mremap(data_, capacity_, capacity, MREMAP_MAYMOVE));
  }
  capacity_ = capacity;
}

void SpillBuffer::move_to_file(size_t capacity) {
  Descriptor file = Descriptor::open_unnamed(temp_dir_);
  reserve_disk(file, 0, capacity);
  char* data =
      mapped(mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file.number(), 0));
  if (data_ != nullptr) {
    std::memcpy(data, data_, size_);
    munmap(data_, capacity_);
  }
  data_ = data;
  file_ = std::move(file);
}

// Without this a full disk would show itself as SIGBUS, at a write to the mapping.
void SpillBuffer::reserve_disk(const Descriptor& file, size_t from, size_t to) const {
  do {
    errno = posix_fallocate(file.number(), static_cast<off_t>(from), static_cast<off_t>(to - from));
  } while (errno == EINTR);
  if (errno != 0) {
    throw Error("{}: cannot grow a temporary file to {} MB: {}; choose another $temp_dir",
                printable(temp_dir_), divide_up(to, kMebibyte), system_message());
  }
}

void SpillBuffer::shrink_to_fit() {
  const size_t capacity = round_up(size_ + 1, kGranule);
  if (capacity >= capacity_) return;
  munmap(data_ + capacity, capacity_ - capacity);
  capacity_ = capacity;
  if (spilled() && ftruncate(file_.number(), static_cast<off_t>(capacity)) != 0) {
    throw Error("{}: cannot shrink a temporary file: {}", printable(temp_dir_), system_message());
  }
}

}  // namespace wordkiln
