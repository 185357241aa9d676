#include "wordkiln/io/decoder.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 15;
constexpr char kInvalidByte = '\xFF';

std::string bare_name(std::string_view encoding) {
  std::string name = ascii_lower(encoding);
  std::erase(name, '-');
  return name;
}

size_t unit_bytes_of(std::string_view encoding) {
  const std::string name = bare_name(encoding);
  if (name.starts_with("utf16") || name.starts_with("ucs2")) return 2;
  return name.starts_with("utf32") || name.starts_with("ucs4") ? 4 : 1;
}

}  // namespace

bool is_utf8_name(std::string_view encoding) { return bare_name(encoding) == "utf8"; }

Converter::Converter(const char* to, const char* from, std::string_view encoding)
    : handle_(iconv_open(to, from)) {
  if (reinterpret_cast<intptr_t>(handle_) == -1) {
    throw UsageError("encoding: {} is unknown; use a name that `iconv -l` lists, such as LATIN1",
                     quote(encoding));
  }
}

TextEncoder::TextEncoder(const std::string& encoding)
    : encoding_(encoding), converter_(encoding.c_str(), "UTF-8", encoding) {}

std::string TextEncoder::encode(std::string text) {
  constexpr size_t kMostPerByte = 8;  // a character and a BOM or a change of state
  std::string bytes(kMostPerByte * text.size(), '\0');
  char* in = text.data();
  size_t left = text.size();
  char* out = bytes.data();
  size_t room = bytes.size();
  if (iconv(converter_.handle(), &in, &left, &out, &room) == SIZE_MAX) {
    throw Error("cannot write {} in {}; convert the input to UTF-8", quote({in, left}),
                printable(encoding_));
  }
  bytes.resize(bytes.size() - room);
  return bytes;
}

Decoder::Decoder(ByteStream& stream, const std::string& encoding)
    : stream_(stream),
      unit_bytes_(unit_bytes_of(encoding)),
      converter_("UTF-8", encoding.c_str(), encoding) {}

size_t Decoder::read(std::span<char> buffer) {
  while (true) {
    if (starved_) {
      const size_t kept = pending_.size();
      pending_.resize(kept + kBlockBytes);
      pending_.resize(kept + stream_.read({pending_.data() + kept, kBlockBytes}));
      if (pending_.size() == kept) break;
    }
    if (const size_t size = convert(buffer); size > 0) return size;
  }
  char* out = buffer.data();
  size_t room = buffer.size();
  // Some encodings hold back their last letter.
  iconv(converter_.handle(), nullptr, nullptr, &out, &room);
  if (!pending_.empty()) *out++ = kInvalidByte;  // the file ends inside a character
  pending_.clear();
  return out - buffer.data();
}

size_t Decoder::convert(std::span<char> buffer) {
  char* in = pending_.data();
  size_t left = pending_.size();
  char* out = buffer.data();
  size_t room = buffer.size();
  int failure = 0;
  while (true) {
    failure = iconv(converter_.handle(), &in, &left, &out, &room) == SIZE_MAX ? errno : 0;
    if (failure != EILSEQ || room == 0) break;
    const size_t skipped = std::min(unit_bytes_, left);
    in += skipped;
    left -= skipped;
    *out++ = kInvalidByte;
    --room;
  }
  starved_ = failure == 0 || failure == EINVAL;
  pending_.erase(0, pending_.size() - left);
  return buffer.size() - room;
}

}  // namespace wordkiln
