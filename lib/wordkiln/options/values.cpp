#include "wordkiln/options/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

std::optional<uint64_t> to_count(std::string_view text) {
  std::string digits(text);
  std::erase(digits, '_');
  if (const auto count = parse_number<uint64_t>(digits)) return count;
  // "10.000" may be ten thousand, so only an exponent makes a real number a count.
  if (digits.find_first_of("eE") == std::string::npos) return std::nullopt;
  const auto real = parse_number<double>(digits);
  if (!real || *real < 0 || *real > 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  return static_cast<uint64_t>(*real);
}

std::string folded(std::string_view name) {
  std::string result = ascii_lower(name);
  std::replace(result.begin(), result.end(), '-', '_');
  return result;
}

// "10 m" is {"10", "m"}.
std::pair<std::string_view, std::string> split_unit(std::string_view text) {
  const size_t unit = text.find_last_of("0123456789.") + 1;
  std::string name = folded(text.substr(unit));
  std::erase(name, ' ');
  return {text.substr(0, unit), name};
}

std::optional<double> to_seconds(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"sec", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  constexpr double kLongest = 1e9;
  const auto [digits, unit] = split_unit(text);
  const auto number = parse_number<double>(digits);
  if (!number || *number < 0) return std::nullopt;
  for (const auto& [name, seconds] : kUnits) {
    if (unit == name && *number * seconds <= kLongest) return *number * seconds;
  }
  return std::nullopt;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string describe_range(double min, double max) {
  if (max >= 0x1p63) return fmt::format("{} or more", min);
  return fmt::format("{} to {}", min, max);
}

uint64_t parse_count(std::string_view text, uint64_t min, uint64_t max) {
  const auto count = to_count(text);
  if (count && *count >= min && *count <= max) return *count;
  throw UsageError("expected a whole number, {}, but found {}",
                   describe_range(static_cast<double>(min), static_cast<double>(max)), quote(text));
}

double parse_real(std::string_view text, double min, double max) {
  const auto real = parse_number<double>(text);
  if (real && *real >= min && *real <= max) return *real;
  throw UsageError("expected a number, {}, but found {}{}", describe_range(min, max), quote(text),
                   text.find(',') == std::string_view::npos ? "" : "; write a decimal point");
}

bool parse_switch(std::string_view text) {
  constexpr std::array<std::string_view, 8> kNames = {"false", "true", "no", "yes",
                                                      "off",   "on",   "0",  "1"};
  const auto* found = std::find(kNames.begin(), kNames.end(), folded(text));
  if (found == kNames.end()) throw UsageError("expected true or false, but found {}", quote(text));
  return (found - kNames.begin()) % 2 == 1;
}

bool same_name(std::string_view a, std::string_view b) { return folded(a) == folded(b); }

std::string join_names(std::span<const std::string_view> names) {
  std::string result;
  for (const auto name : names) result.append(result.empty() ? "" : ", ").append(name);
  return result;
}

size_t parse_choice(std::string_view text, std::span<const std::string_view> names) {
  for (size_t i = 0; i < names.size(); ++i) {
    if (same_name(text, names[i])) return i;
  }
  throw UsageError("expected one of {}, but found {}{}", join_names(names), quote(text),
                   did_you_mean(text, names));
}

double parse_seconds(std::string_view text) {
  if (const auto seconds = to_seconds(text)) return *seconds;
  throw UsageError("expected a time such as 30s, 10m or 2h, but found {}", quote(text));
}

uint64_t parse_size(std::string_view text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"", 1},    {"b", 1},    {"k", 1e3},      {"kb", 1e3},     {"m", 1e6},     {"mb", 1e6},
      {"g", 1e9}, {"gb", 1e9}, {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
  const auto [digits, unit] = split_unit(text);
  for (const auto& [name, factor] : kUnits) {
    const double bytes = parse_number<double>(digits).value_or(0) * factor;
    if (name == unit && bytes >= 1 && bytes <= 0x1p53) return static_cast<uint64_t>(bytes);
  }
  throw UsageError("expected a size such as 500kB or 2MB, but found {}", quote(text));
}

Interval parse_interval(std::string_view text) {
  const auto [digits, unit] = split_unit(text);
  if (unit == "epoch" || unit == "epochs") {
    if (const auto epochs = to_count(digits)) return {.epochs = *epochs};
  } else if (const auto seconds = to_seconds(text); seconds && (!unit.empty() || *seconds == 0)) {
    return {.seconds = *seconds};
  }
  throw UsageError("expected an interval such as 30s, 10m or 1epoch, or 0, but found {}",
                   quote(text));
}

LengthRange parse_lengths(std::string_view text) {
  const size_t dash = text.find('-');
  const auto min = to_count(text.substr(0, dash));
  const auto max = dash == std::string_view::npos ? min : to_count(text.substr(dash + 1));
  if (min && max && *min <= *max && *max <= kLongestCharNgram && (*min > 0 || *max == 0)) {
    return {*min, *max};
  }
  throw UsageError("expected lengths such as 3-6, from 1 to {}, or 0 for none, but found {}",
                   kLongestCharNgram, quote(text));
}

std::string did_you_mean(std::string_view text, std::span<const std::string_view> names) {
  constexpr size_t kLongestName = 64;
  if (text.size() > kLongestName) return "";
  std::string_view nearest;
  size_t least = text.size() / 3 + 2;
  for (const auto name : names) {
    const size_t distance = edit_distance(folded(text), folded(name));
    if (distance >= least || 2 * distance > name.size()) continue;
    least = distance;
    nearest = name;
  }
  return nearest.empty() ? "" : fmt::format(" (did you mean {}?)", quote(nearest));
}

}  // namespace wordkiln
