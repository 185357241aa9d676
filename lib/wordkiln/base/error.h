#pragma once

#include <string>

#include <fmt/core.h>
#include "wordkiln/base/exception.h"

namespace wordkiln {

std::string marked_message(fmt::string_view format, fmt::format_args args);

// Formats a message for users. `$min_count` in `format`, but not in the arguments, names an option,
// which each front end then spells in its own way.
template <class... Args>
std::string message(fmt::format_string<Args...> format, Args&&... args) {
  return marked_message(format, fmt::make_format_args(args...));
}

// What `$key` becomes, for a key that is not known until run time.
std::string marked_key(std::string_view key);

// Exceptions made from a `message`.

class Error : public Exception {
 public:
  using Exception::Exception;
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : Exception(ErrorKind::failed, marked_message(format, fmt::make_format_args(args...))) {}
};

template <ErrorKind kKind>
class ErrorOfKind : public Error {
 public:
  template <class... Args>
  explicit ErrorOfKind(fmt::format_string<Args...> format, Args&&... args)
      : Error(kKind, marked_message(format, fmt::make_format_args(args...))) {}
};
using UsageError = ErrorOfKind<ErrorKind::usage>;
using Interrupted = ErrorOfKind<ErrorKind::interrupted>;

// What `errno` says now.
std::string system_message();

}  // namespace wordkiln
