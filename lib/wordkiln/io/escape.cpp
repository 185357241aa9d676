#include "wordkiln/io/escape.h"

#include <algorithm>

#include <array>
#include <charconv>
#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(),
                     [](char byte) { return byte >= ' ' && byte <= '~'; });
}

bool looks_like_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  return text.find_first_of("=+-@") == 0 && !parse_number<double>(text);
}

}  // namespace

void append_tsv(std::string& out, std::string_view text) {
  if (is_printable_ascii(text)) {
    out += text;
  } else {
    out += printable(text);
  }
}

void append_csv(std::string& out, std::string_view text) {
  const bool quoted = text.find_first_of(",;|\"\t\r\n") != std::string_view::npos ||
                      trim(text).size() != text.size();
  if (quoted) out += '"';
  if (looks_like_formula(text)) out += '\'';
  while (!text.empty()) {
    const size_t plain = std::min(text.find_first_of("\"\t\r\n"), text.size());
    append_tsv(out, text.substr(0, plain));
    if (plain == text.size()) break;
    out.append(text[plain] == '"' ? 2 : 1, text[plain]);
    text.remove_prefix(plain + 1);
  }
  if (quoted) out += '"';
}

void append_numbers(std::string& out, std::span<const float> numbers, char separator) {
  std::array<char, 32> digits{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) out += separator;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), numbers[i]).ptr);
  }
}

}  // namespace wordkiln
