#include "wordkiln/base/error.h"

#include <cerrno>
#include <system_error>

#include "wordkiln/base/strings.h"
#include "wordkiln/base/utf8.h"

namespace wordkiln {

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, length] = first_code_point(text);
    if (code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC) {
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
        result += fmt::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(1);
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr size_t kLongest = 60;
  if (text.size() <= kLongest) return fmt::format("'{}'", printable(text));
  size_t cut = kLongest;
  while (cut > kLongest - 3 && is_utf8_continuation(text[cut])) --cut;
  return fmt::format("'{}...'", printable(text.substr(0, cut)));
}

std::string system_message() { return std::generic_category().message(errno); }

}  // namespace wordkiln
