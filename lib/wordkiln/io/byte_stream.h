#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/base/progress.h"
#include "wordkiln/io/descriptor.h"

namespace wordkiln {

enum class Compression { none, gzip, zstd, xz, bzip2 };

// The compression of a file that begins with `head`.
Compression compression_of(std::string_view head);

struct PipeOptions {
  const Progress* progress = nullptr;  // if it asks to stop, a wait throws Interrupted
  bool may_be_compressed = true;
};

// The bytes of a file, a pipe or `-`, decompressed.
class ByteStream {
 public:
  explicit ByteStream(const std::string& path, PipeOptions pipe = {});
  // `name` is for messages.
  ByteStream(Descriptor file, std::string name, PipeOptions pipe = {});
  ~ByteStream();

  // Waits for at least one byte, and returns how many it stored: 0 at the end. Throws Error for a
  // damaged or truncated file.
  size_t read(std::span<char> buffer);
  // Whether `read` would have to wait for the other end of a pipe.
  bool would_block() const;

  bool is_pipe() const;
  Compression compression() const;
  // How much of the file, as it is on disk, has been read.
  uint64_t position() const;

 private:
  class Source;
  std::unique_ptr<Source> source_;
};

}  // namespace wordkiln
