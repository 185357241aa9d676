#pragma once

#include <utf8proc.h>

#include <cstdint>
#include <string_view>

namespace wordkiln {

struct CodePoint {
  int32_t code;  // negative for a byte that is not UTF-8
  size_t size;   // in bytes, at least 1
};

// The character that `text` begins with. `text` must not be empty.
inline CodePoint first_code_point(std::string_view text) {
  int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     static_cast<utf8proc_ssize_t>(text.size()), &code);
  return size > 0 ? CodePoint{code, static_cast<size_t>(size)} : CodePoint{-1, 1};
}

}  // namespace wordkiln
