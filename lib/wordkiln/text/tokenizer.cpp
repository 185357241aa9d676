#include "wordkiln/text/tokenizer.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "wordkiln/base/strings.h"
#include "wordkiln/base/utf8.h"
#include "wordkiln/io/spaces.h"
#include "wordkiln/text/scripts.h"

namespace wordkiln {
namespace {

bool is_ascii(char byte) { return (byte & 0x80) == 0; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

// The offset of the first byte from `at` on that is not a visible ASCII character, or of one of
// the last seven bytes. Taking eight at a time spares most words a mispredicted branch.
size_t skip_visible_ascii(std::string_view text, size_t at) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101010101010101;
  for (uint64_t bytes = 0; at + sizeof bytes <= text.size(); at += sizeof bytes) {
    std::memcpy(&bytes, text.data() + at, sizeof bytes);
    const uint64_t others = (bytes | (bytes - kEachByte * '!')) & (kEachByte * 0x80);
    if (others != 0) return at + std::countr_zero(others) / 8;
  }
  return at;
}

enum class Kind : uint8_t {
  space,
  letter,    // runs of these make a word
  katakana,  // and so do runs of these
  single,    // a token by itself
  mark,      // belongs to the character before it
};

constexpr auto kAsciiKinds = [] {
  std::array<Kind, 128> kinds{};
  for (char byte = '!'; byte <= '~'; ++byte) {
    const char lower = ascii_lower(byte);
    const bool letter = (lower >= 'a' && lower <= 'z') || (byte >= '0' && byte <= '9');
    kinds[byte] = letter || byte == '_' ? Kind::letter : Kind::single;
  }
  return kinds;
}();

Kind kind_of(int32_t code) {
  if (code < 0) return Kind::letter;
  const utf8proc_category_t category = utf8proc_category(code);
  if (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME) return Kind::mark;
  if (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_CF) return Kind::space;
  if (category == UTF8PROC_CATEGORY_CN || category > UTF8PROC_CATEGORY_PC) return Kind::single;
  if (code >= 0x30A0 && code <= 0x30FF) return Kind::katakana;
  return is_written_without_spaces(code) ? Kind::single : Kind::letter;
}

struct Character {
  Kind kind;
  size_t size;
};

inline Character character_at(std::string_view text, size_t at) {
  if (at == text.size()) return {Kind::space, 0};
  if (is_ascii(text[at])) return {kAsciiKinds[text[at]], 1};
  const CodePoint point = first_code_point(text.substr(at));
  return {kind_of(point.code), point.size};
}

// Whether the punctuation at `at`, which follows a letter, is part of a word: don't, 3.14, 1,000.
bool joins(std::string_view text, size_t at) {
  if (at + 1 >= text.size()) return false;
  if (text[at] == '\'') return character_at(text, at + 1).kind == Kind::letter;
  return (text[at] == '.' || text[at] == ',') && is_digit(text[at - 1]) && is_digit(text[at + 1]);
}

size_t token_end(std::string_view text, size_t at, Kind kind) {
  while (true) {
    const Character next = character_at(text, at);
    const bool belongs = next.kind == Kind::mark || (next.kind == kind && kind != Kind::single) ||
                         (next.kind == Kind::single && kind == Kind::letter && joins(text, at));
    if (!belongs) return at;
    at += next.size;
  }
}

// Unicode folds İ to an i with a second dot, which no lower-case text has.
bool is_second_dot(int32_t before, int32_t code) { return before == 'i' && code == 0x0307; }

// Appends the NFKC_Casefold form of a short text, with curly apostrophes made straight.
void append_folded(std::string& out, std::string_view text, TokenizerKind kind,
                   std::vector<int32_t>& code_points) {
  constexpr auto kOptions = static_cast<utf8proc_option_t>(
      UTF8PROC_STABLE | UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
  constexpr size_t kMostPerByte = 6;  // U+FDFA has three bytes and becomes 18 code points
  const size_t room = kMostPerByte * text.size();
  if (code_points.size() <= room) code_points.resize(room + 1);
  auto size = utf8proc_decompose(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                 static_cast<utf8proc_ssize_t>(text.size()), code_points.data(),
                                 static_cast<utf8proc_ssize_t>(room), kOptions);
  if (size < 0 || static_cast<size_t>(size) > room) {
    out += ascii_lower(text);
    return;
  }
  std::replace(code_points.data(), code_points.data() + size, 0x2019, int32_t{'\''});
  if (kind != TokenizerKind::words_v1) {
    const int32_t* end = code_points.data() + size;
    int32_t* kept = code_points.data();
    int32_t before = 0;
    for (const int32_t* at = kept; at != end; ++at) {
      if (!is_second_dot(std::exchange(before, *at), *at)) *kept++ = *at;
    }
    size = kept - code_points.data();
  }
  size = utf8proc_reencode(code_points.data(), size, kOptions);
  out.append(reinterpret_cast<const char*>(code_points.data()), size);
}

}  // namespace

std::span<const std::string_view> Tokenizer::split(std::string_view text) {
  tokens_.clear();
  if (kind_ == TokenizerKind::whitespace) {
    split_on_spaces(text);
  } else if (kind_ == TokenizerKind::ascii) {
    split_on_ascii_spaces(text);
  } else {
    fold(text);
    split_words(folded_);
  }
  return tokens_;
}

std::span<const std::string_view> Tokenizer::split(const Record& record) {
  split(record.text);
  tokens_.insert(tokens_.end(), record.tokens.begin(), record.tokens.end());
  return tokens_;
}

std::string Tokenizer::normalize(std::string_view word) const {
  if (kind_ != TokenizerKind::words && kind_ != TokenizerKind::words_v1) return std::string(word);
  Tokenizer scratch(kind_);
  scratch.fold(word);
  return scratch.folded_;
}

void Tokenizer::split_on_ascii_spaces(std::string_view text) {
  size_t begin = 0;
  for (size_t at = 0; (at = skip_visible_ascii(text, at)) < text.size(); ++at) {
    if (text[at] != '\0' && !is_ascii_space(text[at])) continue;
    if (at > begin) tokens_.emplace_back(text.data() + begin, at - begin);
    begin = at + 1;
  }
  if (begin < text.size()) tokens_.push_back(text.substr(begin));
}

void Tokenizer::split_on_spaces(std::string_view text) {
  size_t begin = 0;
  size_t at = 0;
  while ((at = skip_visible_ascii(text, at)) < text.size()) {
    const size_t space = text[at] == ' ' ? 1 : space_size(text.substr(at));
    if (space == 0) {
      ++at;
      continue;
    }
    if (at > begin) tokens_.emplace_back(text.data() + begin, at - begin);
    begin = at += space;
  }
  if (begin < text.size()) tokens_.push_back(text.substr(begin));
}

void Tokenizer::split_words(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    const Character first = character_at(text, at);
    const size_t begin = at;
    at += first.size;
    if (first.kind == Kind::space) continue;
    at = token_end(text, at, first.kind == Kind::mark ? Kind::letter : first.kind);
    tokens_.emplace_back(text.data() + begin, at - begin);
  }
}

// Only the stretches beyond ASCII go through utf8proc, each with the letter before it, which an
// accent may join. A stretch is bounded because sorting its accents takes quadratic time.
void Tokenizer::fold(std::string_view text) {
  constexpr size_t kLongestStretch = 512;
  folded_.clear();
  while (!text.empty()) {
    size_t plain = std::find_if_not(text.begin(), text.end(), is_ascii) - text.begin();
    if (plain > 0 && plain < text.size()) --plain;
    folded_.resize(folded_.size() + plain);
    std::transform(text.data(), text.data() + plain, folded_.data() + folded_.size() - plain,
                   [](char byte) { return ascii_lower(byte); });
    text.remove_prefix(plain);
    if (text.empty()) break;
    size_t size = 1;
    while (size < text.size() && !is_ascii(text[size]) &&
           (size < kLongestStretch || is_utf8_continuation(text[size]))) {
      ++size;
    }
    append_folded(folded_, text.substr(0, size), kind_, code_points_);
    text.remove_prefix(size);
  }
}

}  // namespace wordkiln
