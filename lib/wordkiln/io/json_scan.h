#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// Finds the parts of JSON text, which may be incomplete, without checking or copying them.
namespace wordkiln::json_scan {

// The end of a value that the text does not hold whole. Every function takes it as an offset.
inline constexpr size_t kCut = std::string_view::npos;

// NUL past the end.
char byte_at(std::string_view text, size_t at);
size_t after_spaces(std::string_view text, size_t at);
// The start of the next item or member, after the one that ends at `at`.
size_t after_comma(std::string_view text, size_t at);
size_t end_of_value(std::string_view text, size_t start);

struct Member {
  std::string_view key;  // as written, without its quotes
  size_t value;
};

// The member that follows an object's opening brace, or a value, that ends at `at`.
std::optional<Member> next_member(std::string_view text, size_t at);

}  // namespace wordkiln::json_scan
