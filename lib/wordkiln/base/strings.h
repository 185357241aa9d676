#pragma once

#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace wordkiln {

constexpr bool is_ascii_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool is_utf8_continuation(char byte) { return (byte & 0xC0) == 0x80; }

constexpr char ascii_lower(char byte) {
  return byte >= 'A' && byte <= 'Z' ? static_cast<char>(byte - 'A' + 'a') : byte;
}

inline std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& byte : result) byte = ascii_lower(byte);
  return result;
}

// `text` without ASCII white space at either end.
constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_ascii_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_ascii_space(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the next run of bytes other than ASCII white space from `text` and returns it. The
// result is empty when there is none left.
constexpr std::string_view take_word(std::string_view& text) {
  size_t begin = 0;
  while (begin < text.size() && is_ascii_space(text[begin])) ++begin;
  size_t end = begin;
  while (end < text.size() && !is_ascii_space(text[end])) ++end;
  const std::string_view word = text.substr(begin, end - begin);
  text.remove_prefix(end);
  return word;
}

// The offset of the first CR or LF, or the size of `text`.
constexpr size_t find_line_ending(std::string_view text) {
  size_t at = 0;
  while (at < text.size() && text[at] != '\n' && text[at] != '\r') ++at;
  return at;
}

// The finite number that the whole of `text` spells, whatever the locale. It may begin with `+`.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  if constexpr (std::is_floating_point_v<Number>) {
    if (!std::isfinite(value)) return std::nullopt;
  }
  return value;
}

}  // namespace wordkiln
