#pragma once

#include <string>

#include "wordkiln/io/record.h"

namespace wordkiln {

// Whether shares with this total are one choice among the labels, allowing for rounding.
constexpr bool sums_to_one(double total) { return total > 0.9 && total < 1.1; }

// The last step of reading a record from any source: its labels come from its shares, or its score
// from its label. Returns what is wrong with those, or nothing.
std::string resolve_targets(Record& record, Reading reading, bool decimal_comma = false);

}  // namespace wordkiln
