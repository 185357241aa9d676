#pragma once

#include <iconv.h>

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/byte_stream.h"

namespace wordkiln {

bool is_utf8_name(std::string_view encoding);

// An iconv converter. Throws UsageError if iconv does not know `encoding`, which is `to` or `from`.
class Converter {
 public:
  Converter(const char* to, const char* from, std::string_view encoding);
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() { iconv_close(handle_); }

  iconv_t handle() const { return handle_; }

 private:
  iconv_t handle_;
};

// Turns UTF-8 back into a file's own encoding.
class TextEncoder {
 public:
  explicit TextEncoder(const std::string& encoding);

  // Takes whole characters. Throws Error if the encoding lacks one of them.
  std::string encode(std::string text);

 private:
  std::string encoding_;
  Converter converter_;
};

// Turns a stream in another encoding into UTF-8. What is invalid in that encoding becomes a byte
// that is invalid in UTF-8, so that whoever counts the lines can say where it is.
class Decoder {
 public:
  Decoder(ByteStream& stream, const std::string& encoding);

  // As for ByteStream. The buffer must have room for a few characters.
  size_t read(std::span<char> buffer);
  bool would_block() const { return starved_ && stream_.would_block(); }

 private:
  size_t convert(std::span<char> buffer);

  ByteStream& stream_;
  size_t unit_bytes_;
  Converter converter_;
  std::string pending_;  // read but not converted
  bool starved_ = true;  // `pending_` holds no whole character
};

}  // namespace wordkiln
