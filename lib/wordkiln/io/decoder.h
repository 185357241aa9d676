#pragma once

#include <iconv.h>

#include <cstdint>
#include <optional>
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
  // `start` is how the file begins, which tells its byte order.
  TextEncoder(const std::string& encoding, std::string_view start);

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
  Decoder(ByteStream& stream, const std::string& encoding, bool keeps_original);

  // As for ByteStream. The buffer must have room for a few characters.
  size_t read(std::span<char> buffer);
  bool would_block() const { return starved_ && stream_.would_block(); }
  // If it keeps them: the stream's own bytes, from the last call up to those that gave the first
  // `end` bytes of UTF-8. Encoding that again would not do, since a character may have two forms.
  std::string take_original(uint64_t end);

 private:
  // Shortens both. Returns iconv's reason for stopping, or 0.
  int convert(const Converter& converter, std::span<char>& from, std::span<char>& to) const;

  ByteStream& stream_;
  size_t unit_bytes_;
  Converter converter_;
  std::string pending_;  // read but not converted
  bool starved_ = true;  // `pending_` holds no whole character

  std::optional<Converter> follower_;  // converts `original_` again, to find the offsets in it
  std::string original_;
  size_t original_taken_ = 0;
  uint64_t followed_ = 0;  // bytes of UTF-8
};

}  // namespace wordkiln
