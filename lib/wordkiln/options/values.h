#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include "wordkiln/base/export.h"
#include "wordkiln/options/choices.h"

// The one parser of values that users type, in a config or after a flag. Each function throws a
// usage error that says what it expected; the caller adds where.
namespace wordkiln {

inline constexpr size_t kLongestCharNgram = 32;

// Takes 2000000, 2_000_000 and 2e6.
WORDKILN_EXPORT uint64_t parse_count(std::string_view text, uint64_t min, uint64_t max);
WORDKILN_EXPORT double parse_real(std::string_view text, double min, double max);
WORDKILN_EXPORT bool parse_switch(std::string_view text);
// The index of `text` in `names`, whatever its case and with `-` for `_`.
WORDKILN_EXPORT size_t parse_choice(std::string_view text, std::span<const std::string_view> names);
// 90, 90s, 10m or 2h.
WORDKILN_EXPORT double parse_seconds(std::string_view text);
// Bytes: 500000, 500kB, 1.5MB or 2M, in powers of 1000; 2MiB, in powers of 1024.
WORDKILN_EXPORT uint64_t parse_size(std::string_view text);
// A time, a number of epochs such as 1epoch, or 0.
WORDKILN_EXPORT Interval parse_interval(std::string_view text);
// 3-6, a single length, or 0.
WORDKILN_EXPORT LengthRange parse_lengths(std::string_view text);

// "1 to 10", or "1 or more" if `max` is the largest of its type.
WORDKILN_EXPORT std::string describe_range(double min, double max);
// "a, b, c".
WORDKILN_EXPORT std::string join_names(std::span<const std::string_view> names);
// Whether they differ only in case, or in `-` for `_`.
WORDKILN_EXPORT bool same_name(std::string_view a, std::string_view b);
// " (did you mean 'x'?)" for the name that `text` most likely misspells, or "" if none is near.
WORDKILN_EXPORT std::string did_you_mean(std::string_view text,
                                         std::span<const std::string_view> names);

}  // namespace wordkiln
