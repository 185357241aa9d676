#include "wordkiln/io/json_scan.h"

#include <algorithm>

#include "wordkiln/base/strings.h"

namespace wordkiln::json_scan {

size_t after_spaces(std::string_view text, size_t at) {
  while (at < text.size() && is_ascii_space(text[at])) ++at;
  return at;
}

char byte_at(std::string_view text, size_t at) { return at < text.size() ? text[at] : '\0'; }

size_t end_of_value(std::string_view text, size_t start) {
  for (size_t depth = 0, at = start; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      if (depth == 0 && at < text.size()) return at + 1;
    } else if (byte == '{' || byte == '[') {
      ++depth;
    } else if (byte == '}' || byte == ']' || (byte == ',' && depth == 0)) {
      if (depth == 0) return std::max(at, start + 1);
      if (--depth == 0) return at + 1;
    }
  }
  return kCut;
}

size_t after_comma(std::string_view text, size_t at) {
  at = after_spaces(text, at);
  return byte_at(text, at) == ',' ? after_spaces(text, at + 1) : at;
}

std::optional<Member> next_member(std::string_view text, size_t at) {
  at = after_comma(text, at);
  if (byte_at(text, at) != '"') return std::nullopt;
  const size_t end = end_of_value(text, at);
  const size_t colon = after_spaces(text, end);
  if (byte_at(text, colon) != ':') return std::nullopt;
  return Member{text.substr(at + 1, end - at - 2), after_spaces(text, colon + 1)};
}

}  // namespace wordkiln::json_scan
