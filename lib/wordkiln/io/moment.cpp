#include "wordkiln/io/moment.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

// Each `take` consumes what it matches. A number that is missing or out of range fails the whole.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  std::optional<Moment> scan() {
    using namespace std::chrono;
    const year of_year(take_number(4, 4, 9999));
    good_ &= take_one_of("-/.");
    const month of_month(take_number(1, 2, 12));
    good_ &= take_one_of("-/.");
    const year_month_day date(of_year, of_month, day(take_number(1, 2, 31)));
    Moment moment{sys_seconds(sys_days(date)).time_since_epoch().count()};
    if (take_one_of("Tt ")) {
      moment.whole += take_time();
      moment.fraction = take_fraction();
      moment.whole -= take_zone();
    }
    return good_ && date.ok() && rest_.empty() ? std::optional(moment) : std::nullopt;
  }

 private:
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }

  bool take_one_of(std::string_view marks) {
    const bool found = !rest_.empty() && marks.find(rest_[0]) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }

  int take_number(int fewest_digits, int most_digits, int highest) {
    int number = 0;
    int digits = 0;
    for (; digits < most_digits && at_digit(); ++digits, rest_.remove_prefix(1))
      number = number * 10 + (rest_[0] - '0');
    good_ &= digits >= fewest_digits && number <= highest;
    return number;
  }

  int take_time() {
    int seconds = 3600 * take_number(1, 2, 24);
    if (take_one_of(":")) seconds += 60 * take_number(2, 2, 59);
    if (take_one_of(":")) seconds += take_number(2, 2, 60);
    return seconds;
  }

  double take_fraction() {
    double fraction = 0;
    if (!take_one_of(".,")) return fraction;
    for (double unit = 1; at_digit();) fraction += (unit /= 10) * take_number(1, 1, 9);
    return fraction;
  }

  int take_zone() {
    take_one_of(" ");
    if (rest_ == "Z" || rest_ == "z" || rest_ == "UTC" || rest_ == "GMT") rest_ = {};
    const int sign = rest_.starts_with('-') ? -1 : 1;
    if (!take_one_of("+-")) return 0;
    int seconds = 3600 * take_number(2, 2, 23);
    if (take_one_of(":") || at_digit()) seconds += 60 * take_number(2, 2, 59);
    return sign * seconds;
  }

  std::string_view rest_;
  bool good_ = true;
};

}  // namespace

std::optional<Moment> parse_ordinal(std::string_view text) {
  if (const auto whole = parse_number<int64_t>(text)) return Moment{*whole};
  const auto number = parse_number<double>(text);
  if (!number || std::abs(*number) >= 0x1p63) return std::nullopt;
  return Moment{static_cast<int64_t>(std::floor(*number)), *number - std::floor(*number)};
}

std::optional<Moment> parse_date(std::string_view text) { return DateScanner(text).scan(); }

}  // namespace wordkiln
