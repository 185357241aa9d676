#pragma once

#include <string>
#include <string_view>

namespace wordkiln::app {

// Stands before an option that the running command has no flag for. A user's text cannot bring it
// in, as `printable` escapes it.
inline constexpr char kUnavailable = '\x1E';

// A message without the pieces of advice that name such an option.
std::string without_unavailable_advice(std::string_view message);

}  // namespace wordkiln::app
