#include "wordkiln/base/error.h"

#include <utf8proc.h>

#include <cerrno>
#include <system_error>

namespace wordkiln {

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    utf8proc_int32_t code = 0;
    const auto length = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (length > 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
      result.append(text.substr(0, length));
      text.remove_prefix(length);
      continue;
    }
    switch (text.front()) {
      case '\t':
        result += "\\t";
        break;
      case '\n':
        result += "\\n";
        break;
      case '\r':
        result += "\\r";
        break;
      default:
        result += fmt::format("\\x{:02X}", bytes[0]);
    }
    text.remove_prefix(1);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  if (text.size() <= kLongest) return fmt::format("'{}'", printable(text));
  size_t cut = kLongest;
  while (cut > kLongest - 3 && (text[cut] & 0xC0) == 0x80) --cut;  // not inside a character
  return fmt::format("'{}...'", printable(text.substr(0, cut)));
}

std::string system_message() { return std::generic_category().message(errno); }

}  // namespace wordkiln
