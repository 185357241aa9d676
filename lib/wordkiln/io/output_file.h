#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/byte_stream.h"

namespace wordkiln {

// The compression that a name such as `vectors.txt.gz` asks for.
Compression compression_named_by(std::string_view path);

// A buffered file that appears whole, at `commit`, or not at all: until then the file that was
// there is untouched, and a failure or a kill leaves nothing behind. A pipe, a device or `-` is
// written in place, and a file that is itself a mount is overwritten at `commit`. Every failure
// throws Error.
class OutputFile {
 public:
  explicit OutputFile(const std::string& path, Compression compression = Compression::none);
  ~OutputFile();

  void write(std::string_view bytes);
  template <class T>
  void write_items(std::span<T> items) {
    write({reinterpret_cast<const char*>(items.data()), items.size_bytes()});
  }

  void commit();

 private:
  class Sink;
  std::unique_ptr<Sink> sink_;
};

// Call before long work. Throws Error if `output` cannot be written, and UsageError if it is one
// of `inputs`, which may be files or directories.
void check_output(const std::string& output, std::span<const std::string> inputs);

}  // namespace wordkiln
