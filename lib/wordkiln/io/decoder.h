#pragma once

#include <iconv.h>

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/byte_stream.h"

namespace wordkiln {

bool is_utf8_name(std::string_view encoding);

// Turns a stream in another encoding into UTF-8. What is invalid in that encoding becomes a byte
// that is invalid in UTF-8, so that whoever counts the lines can say where it is.
class Decoder {
 public:
  // Throws UsageError if iconv does not know the encoding.
  Decoder(ByteStream& stream, const std::string& encoding);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  // As for ByteStream. The buffer must have room for a few characters.
  size_t read(std::span<char> buffer);
  bool would_block() const { return starved_ && stream_.would_block(); }

 private:
  size_t convert(std::span<char> buffer);

  ByteStream& stream_;
  size_t unit_bytes_;
  iconv_t converter_;
  std::string pending_;  // read but not converted
  bool starved_ = true;  // `pending_` holds no whole character
};

}  // namespace wordkiln
