#include "wordkiln/base/error.h"

#include <cerrno>
#include <system_error>

#include <algorithm>
#include "wordkiln/base/strings.h"
#include "wordkiln/base/utf8.h"

namespace wordkiln {
namespace {

// Stands on both sides of a key. A user's text cannot bring one in, as `printable` escapes it.
constexpr char kKeyMark = '\x1F';

bool is_key_letter(char letter) { return (letter >= 'a' && letter <= 'z') || letter == '_'; }

}  // namespace

std::string marked_message(fmt::string_view format, fmt::format_args args) {
  std::string marked;
  bool in_key = false;
  for (const char letter : format) {
    if (in_key && !is_key_letter(letter)) marked += kKeyMark;
    in_key = letter == '$' || (in_key && is_key_letter(letter));
    marked += letter == '$' ? kKeyMark : letter;
  }
  if (in_key) marked += kKeyMark;
  return fmt::vformat(marked, args);
}

std::string marked_key(std::string_view key) { return kKeyMark + std::string(key) + kKeyMark; }

std::string spell_keys(std::string_view marked, const KeySpelling& spell) {
  std::string text;
  for (bool is_key = false; !marked.empty(); is_key = !is_key) {
    const std::string_view part = marked.substr(0, marked.find(kKeyMark));
    text += is_key ? spell(part) : std::string(part);
    marked.remove_prefix(std::min(marked.size(), part.size() + 1));
  }
  return text;
}

std::string key_in_backticks(std::string_view key) { return fmt::format("`{}`", key); }

std::string key_as_flag(std::string_view key) {
  std::string flag = "--" + std::string(key);
  std::replace(flag.begin(), flag.end(), '_', '-');
  return flag;
}

Exception::Exception(ErrorKind kind, std::string marked)
    : std::runtime_error(spell_keys(marked, key_in_backticks)),
      kind_(kind),
      marked_(std::move(marked)) {}

std::vector<std::string> Exception::keys() const {
  std::vector<std::string> keys;
  spell_keys(marked_, [&](std::string_view key) { return keys.emplace_back(key); });
  return keys;
}

std::string Exception::message(const KeySpelling& spell) const {
  return spell_keys(marked_, spell);
}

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
