#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include "wordkiln/base/export.h"

namespace wordkiln {

// Builds JSON on one line, and places the commas and colons itself. Bytes that are not UTF-8 become
// U+FFFD, and a number that is not finite becomes null.
class WORDKILN_EXPORT JsonWriter {
 public:
  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }

  JsonWriter& key(std::string_view name);
  JsonWriter& value(std::string_view text);
  JsonWriter& value(double number);
  JsonWriter& value(float number);
  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) return raw(number ? "true" : "false");
    return raw(std::to_string(number));
  }
  // `json` is a value that is JSON already.
  JsonWriter& raw(std::string_view json);

  template <class T>
  JsonWriter& field(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  const std::string& text() const { return text_; }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  std::string text_;
  bool after_value_ = false;
};

// Appends `text` as a JSON string, in its quotes.
WORDKILN_EXPORT void append_json_string(std::string& out, std::string_view text);

}  // namespace wordkiln
