#pragma once

#include <string>
#include <string_view>

#include "wordkiln/base/error.h"
#include "wordkiln/base/progress.h"

namespace wordkiln {

// Keeps the warnings, one a line.
struct Warnings final : Progress {
  void warn(std::string_view message) override {
    text.append(spell_keys(message, key_as_flag)) += '\n';
  }
  std::string text;
};

// The message of the Error that `action` throws.
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.message(key_as_flag);
  }
  return "(no error)";
}

}  // namespace wordkiln

#define CHECK_MENTIONS(text, part)                                     \
  do {                                                                 \
    const std::string message_ = (text);                               \
    CHECK_MESSAGE(message_.find(part) != std::string::npos, message_); \
  } while (false)
