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

void append_printable(std::string& out, std::string_view text) {
  if (is_printable_ascii(text)) {
    out += text;
  } else {
    out += printable(text);
  }
}

void append_tsv(std::string& out, std::string_view text) {
  for (size_t at = 0; (at = text.find('\\')) != std::string_view::npos;
       text.remove_prefix(at + 1)) {
    append_printable(out, text.substr(0, at));
    out += "\\\\";
  }
  append_printable(out, text);
}

void append_csv(std::string& out, std::string_view text, char quote_mark) {
  const char kept_in_quotes[] = {quote_mark, '\t', '\r', '\n', '\0'};
  const bool is_formula = looks_like_formula(text);
  const bool quoted = text.find_first_of(",;|") != std::string_view::npos ||
                      text.find_first_of(kept_in_quotes) != std::string_view::npos ||
                      trim(text).size() != text.size() || (is_formula && quote_mark == '\'');
  if (quoted) out += quote_mark;
  if (is_formula) out.append(quote_mark == '\'' ? 2 : 1, '\'');
  while (!text.empty()) {
    const size_t plain = std::min(text.find_first_of(kept_in_quotes), text.size());
    append_printable(out, text.substr(0, plain));
    if (plain == text.size()) break;
    out.append(text[plain] == quote_mark ? 2 : 1, text[plain]);
    text.remove_prefix(plain + 1);
  }
  if (quoted) out += quote_mark;
}

void append_numbers(std::string& out, std::span<const float> numbers, char separator) {
  std::array<char, 32> digits{};
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (i > 0) out += separator;
    out.append(digits.data(), std::to_chars(digits.begin(), digits.end(), numbers[i]).ptr);
  }
}

}  // namespace wordkiln
