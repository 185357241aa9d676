#pragma once

#include <charconv>
#include <span>
#include <string>

namespace wordkiln::app {

struct NumberStyle {
  std::chars_format format;
  int precision;
};

inline constexpr NumberStyle kSixDigits{std::chars_format::general, 6};
inline constexpr NumberStyle kFiveDigits{std::chars_format::general, 5};
inline constexpr NumberStyle kSixDecimals{std::chars_format::fixed, 6};

void append_number(std::string& out, double number, NumberStyle style);
// As fastText and word2vec print one: a space follows each number, and then the line ends.
void append_vector_line(std::string& out, std::span<const float> vector, NumberStyle style);

}  // namespace wordkiln::app
