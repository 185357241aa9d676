#pragma once

#include <functional>
#include <span>
#include <string>

#include "wordkiln/io/byte_stream.h"

namespace wordkiln {

// Stores some bytes and returns how many: 0 at the end. Throws Error.
using ReadBytes = std::function<size_t(std::span<char>)>;

// The decompressed form of `compressed`, which may have several members. It throws Error, naming
// the file, for data that is cut short or fails its checksum.
ReadBytes decompressed(ReadBytes compressed, Compression compression, const std::string& name);

}  // namespace wordkiln
