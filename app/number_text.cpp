#include "app/number_text.h"

#include <iterator>

namespace wordkiln::app {

void append_number(std::string& out, double number, NumberStyle style) {
  char digits[64];  // the largest float has 39 before the point
  out.append(digits,
             std::to_chars(digits, std::end(digits), number, style.format, style.precision).ptr);
}

void append_vector_line(std::string& out, std::span<const float> vector, NumberStyle style) {
  for (const float value : vector) {
    append_number(out, value, style);
    out += ' ';
  }
  out += '\n';
}

}  // namespace wordkiln::app
