#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace wordkiln {

// Bad data or a failed run. The message is one line: the file, the place, the cause and the cure.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// A wrong command line or config.
class UsageError : public Error {
 public:
  using Error::Error;
};

// Work ended early because `Progress::stop_requested` said so.
class Interrupted : public Error {
 public:
  using Error::Error;
};

// `text` with control characters and bytes that are not UTF-8 escaped, so it is safe to print.
std::string printable(std::string_view text);

// A user's text for use in a message: printable, in quotes and cut if long.
std::string quote(std::string_view text);

// What `errno` says now.
std::string system_message();

}  // namespace wordkiln
