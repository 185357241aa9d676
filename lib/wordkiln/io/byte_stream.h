#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/descriptor.h"

namespace wordkiln {

enum class Compression { none, gzip, zstd, xz, bzip2 };

// The compression of a file that begins with `head`.
Compression compression_of(std::string_view head);

// The bytes of a file, a pipe or `-`, decompressed.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path);
  // `name` is for messages.
  ByteStream(Descriptor file, std::string name);
  ~ByteStream();

  // Waits for at least one byte, and returns how many it stored: 0 at the end. Throws Error for a
  // damaged or truncated file.
  size_t read(std::span<char> buffer);
  // Whether `read` would have to wait for the other end of a pipe.
  bool would_block() const;

  Compression compression() const;
  // How much of the file, as it is on disk, has been read.
  uint64_t position() const;

 private:
  class Source;
  std::unique_ptr<Source> source_;
};

}  // namespace wordkiln
