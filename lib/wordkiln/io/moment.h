#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string_view>

namespace wordkiln {

// A place in time, or in any other order. A double alone would merge timestamps in nanoseconds.
struct Moment {
  int64_t whole = 0;
  double fraction = 0;  // from 0 up to 1

  auto operator<=>(const Moment&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

std::optional<Moment> parse_ordinal(std::string_view text);

// ISO 8601, as seconds since 1970: 2024-03-09, with perhaps a time after a T or a space, and a
// zone. Without a zone it is UTC. The date may have slashes or dots.
std::optional<Moment> parse_date(std::string_view text);

}  // namespace wordkiln
