#include "wordkiln/optim/schedule.h"

#include <bit>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/memory.h"

namespace wordkiln {
namespace {

// Enough for the rate to fall smoothly, and few enough for the table to stay in cache.
constexpr uint64_t kMostStretches = 1024;

void check_not_negative(const char* name, double value) {
  if (!(value >= 0) || std::isinf(value)) {
    throw Error("{} is {}; it must be finite and at least 0", name, value);
  }
}

// e^x - 1. Most rows were touched a moment ago, and there four terms are exact to a double's last
// bits at a fraction of the cost.
double quick_expm1(double x) {
  if (x < -0x1p-12) return std::expm1(x);
  return x * (1 + x * (1.0 / 2 + x * (1.0 / 6 + x * (1.0 / 24))));
}

}  // namespace

Schedule::Schedule(const std::vector<double>& rates, double l1, double l2, unsigned stretch_bits)
    : stretch_bits_(stretch_bits), l1_(l1), l2_(l2) {
  check_not_negative("l1", l1);
  check_not_negative("l2", l2);
  Totals totals;
  for (const double rate : rates) {
    check_not_negative("a rate", rate);
    stretches_.push_back({rate, std::log1p(rate * l2), totals});
    totals = advance(stretches_.back(), uint64_t{1} << stretch_bits);
  }
  stretches_.push_back({0, 0, totals});
}

Schedule Schedule::linear(double first_rate, uint64_t steps, double l1, double l2,
                          double final_rate) {
  const auto bits = static_cast<unsigned>(std::bit_width(steps / kMostStretches));
  std::vector<double> rates(divide_up(steps, uint64_t{1} << bits));
  for (size_t i = 0; i < rates.size(); ++i) {
    const double left = 1 - static_cast<double>(i << bits) / static_cast<double>(steps);
    rates[i] = final_rate + (first_rate - final_rate) * left;
  }
  return {rates, l1, l2, bits};
}

Schedule::Totals Schedule::advance(const Stretch& stretch, uint64_t steps) const {
  const auto count = static_cast<double>(static_cast<int64_t>(steps));
  Totals totals = stretch.before;
  totals.log_divisor += count * stretch.log_divisor;
  if (l1_ == 0) return totals;
  if (stretch.log_divisor == 0) {
    totals.threshold += count * stretch.rate * l1_;
  } else {  // it approaches l1 / l2 geometrically
    totals.threshold += (totals.threshold - l1_ / l2_) * quick_expm1(-count * stretch.log_divisor);
  }
  return totals;
}

Schedule::Totals Schedule::totals(uint64_t step) const {
  return advance(stretches_[step >> stretch_bits_], step & ((uint64_t{1} << stretch_bits_) - 1));
}

Decay Schedule::decay_since(uint64_t step, Totals now) const {
  const Totals then = totals(step);
  const double scale = 1 + quick_expm1(then.log_divisor - now.log_divisor);
  return {scale, now.threshold - scale * then.threshold};
}

}  // namespace wordkiln
