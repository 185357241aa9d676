#pragma once

#include <string_view>

#include "wordkiln/base/strings.h"

namespace wordkiln {

// The bytes of the character that `text` begins with if it is Unicode white space or NUL, else 0.
// `text` must not be empty.
constexpr size_t space_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead <= ' ') return lead == 0 || is_ascii_space(text.front()) ? 1 : 0;
  if (lead == 0xC2) return text.starts_with("\xC2\x85") || text.starts_with("\u00A0") ? 2 : 0;
  if (lead < 0xE1 || lead > 0xE3 || text.size() < 3) return 0;
  if (!is_utf8_continuation(text[1]) || !is_utf8_continuation(text[2])) return 0;
  const int code = (lead & 0x0F) << 12 | (text[1] & 0x3F) << 6 | (text[2] & 0x3F);
  const bool is_space = code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
                        code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
  return is_space ? 3 : 0;
}

}  // namespace wordkiln
