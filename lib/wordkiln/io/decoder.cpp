#include "wordkiln/io/decoder.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <utility>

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

// Under a name that leaves the byte order open, iconv would begin each text with a BOM.
std::string with_byte_order(const std::string& encoding, std::string_view start) {
  const std::string name = bare_name(encoding);
  if (name != "utf16" && name != "utf32" && name != "unicode") return encoding;
  const bool is_big = start.substr(0, 4).find("\xFE\xFF") != std::string_view::npos;
  return fmt::format("UTF-{}{}", name == "utf32" ? 32 : 16, is_big ? "BE" : "LE");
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

TextEncoder::TextEncoder(const std::string& encoding, std::string_view start)
    : encoding_(encoding),
      converter_(with_byte_order(encoding, start).c_str(), "UTF-8", encoding) {}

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

Decoder::Decoder(ByteStream& stream, const std::string& encoding, bool keeps_original)
    : stream_(stream),
      unit_bytes_(unit_bytes_of(encoding)),
      converter_("UTF-8", encoding.c_str(), encoding) {
  if (keeps_original) follower_.emplace("UTF-8", encoding.c_str(), encoding);
}

size_t Decoder::read(std::span<char> buffer) {
  while (true) {
    if (starved_) {
      const size_t kept = pending_.size();
      pending_.resize(kept + kBlockBytes);
      pending_.resize(kept + stream_.read({pending_.data() + kept, kBlockBytes}));
      if (pending_.size() == kept) break;
      if (follower_) original_.erase(0, std::exchange(original_taken_, 0)).append(pending_, kept);
    }
    std::span<char> in = pending_;
    std::span<char> out = buffer;
    const int failure = convert(converter_, in, out);
    starved_ = failure == 0 || failure == EINVAL;
    pending_.erase(0, pending_.size() - in.size());
    if (out.size() < buffer.size()) return buffer.size() - out.size();
  }
  char* out = buffer.data();
  size_t room = buffer.size();
  // Some encodings hold back their last letter.
  iconv(converter_.handle(), nullptr, nullptr, &out, &room);
  if (!pending_.empty()) *out++ = kInvalidByte;  // the file ends inside a character
  pending_.clear();
  return out - buffer.data();
}

std::string Decoder::take_original(uint64_t end) {
  std::string decoded(end - std::min(end, followed_), '\0');
  std::span<char> out = decoded;
  const size_t start = original_taken_;
  // iconv works far ahead of the room that it is given, so it gets no more than it can need.
  for (size_t step = 1; step > 0;) {
    const std::span<char> rest = std::span(original_).subspan(original_taken_);
    const size_t offered = std::min(rest.size(), unit_bytes_ * out.size() + 2 * sizeof(char32_t));
    std::span<char> in = rest.first(offered);
    convert(*follower_, in, out);
    original_taken_ += step = offered - in.size();
    if (out.empty()) break;
  }
  followed_ += decoded.size() - out.size();
  return original_.substr(start, original_taken_ - start);
}

int Decoder::convert(const Converter& converter, std::span<char>& from, std::span<char>& to) const {
  char* in = from.data();
  size_t left = from.size();
  char* out = to.data();
  size_t room = to.size();
  int failure = 0;
  while (true) {
    failure = iconv(converter.handle(), &in, &left, &out, &room) == SIZE_MAX ? errno : 0;
    if (failure != EILSEQ || room == 0) break;
    const size_t skipped = std::min(unit_bytes_, left);
    in += skipped;
    left -= skipped;
    *out++ = kInvalidByte;
    --room;
  }
  from = from.last(left);
  to = to.last(room);
  return failure;
}

}  // namespace wordkiln
