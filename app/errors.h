#pragma once

#include <string_view>

#include <fmt/core.h>
#include "wordkiln/wordkiln.h"

namespace wordkiln::app {

template <ErrorKind kKind>
struct ErrorOfKind : Exception {
  template <class... Args>
  explicit ErrorOfKind(fmt::format_string<Args...> format, Args&&... args)
      : Exception(kKind, fmt::format(format, std::forward<Args>(args)...)) {}
};
using Error = ErrorOfKind<ErrorKind::failed>;
using UsageError = ErrorOfKind<ErrorKind::usage>;
using Interrupted = ErrorOfKind<ErrorKind::interrupted>;

// Calls `parse`, and puts the argument's name at the front of its error.
template <class Parse>
auto parsing(std::string_view name, const Parse& parse) {
  try {
    return parse();
  } catch (const Exception& error) {
    throw Exception(error.kind(), fmt::format("{}: {}", name, error.marked()));
  }
}

}  // namespace wordkiln::app
