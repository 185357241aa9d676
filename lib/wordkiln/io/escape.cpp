#include "wordkiln/io/escape.h"

#include <utf8proc.h>

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/io/strings.h"

namespace wordkiln {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char byte) { return byte >= ' ' && byte <= '~'; });
}

bool looks_like_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  return text.find_first_of("=+-@") == 0 && !parse_number<double>(text);
}

void append_json_character(std::string& out, std::string_view bytes, int32_t code) {
  if (code == '"' || code == '\\') {
    out += '\\';
    out += bytes;
  } else if (code == '\n') {
    out += "\\n";
  } else if (code == '\t') {
    out += "\\t";
  } else if (code < ' ' || (code >= 0x7F && code < 0xA0) || code == 0x2028 || code == 0x2029) {
    out += fmt::format("\\u{:04x}", code);  // some readers end a line at the last two
  } else {
    out += bytes;
  }
}

}  // namespace

void append_tsv(std::string& out, std::string_view text) {
  if (is_printable_ascii(text)) {
    out += text;
  } else {
    out += printable(text);
  }
}

void append_csv(std::string& out, std::string_view text) {
  const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos ||
                      trim(text).size() != text.size();
  if (quoted) out += '"';
  if (looks_like_formula(text)) out += '\'';
  while (!text.empty()) {
    const size_t plain = std::min(text.find_first_of("\"\t\r\n"), text.size());
    append_tsv(out, text.substr(0, plain));
    if (plain == text.size()) break;
    out.append(text[plain] == '"' ? 2 : 1, text[plain]);
    text.remove_prefix(plain + 1);
  }
  if (quoted) out += '"';
}

void append_json(std::string& out, std::string_view text) {
  out += '"';
  while (!text.empty()) {
    int32_t code = static_cast<unsigned char>(text.front());
    utf8proc_ssize_t length = 1;
    if (code >= 0x80) {
      length = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                static_cast<utf8proc_ssize_t>(text.size()), &code);
    }
    if (length > 0) {
      append_json_character(out, text.substr(0, length), code);
    } else {
      out += "\uFFFD";
    }
    text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  }
  out += '"';
}

}  // namespace wordkiln
