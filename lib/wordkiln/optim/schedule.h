#pragma once

#include <cstdint>
#include <vector>

namespace wordkiln {

// The effect of a run of steps on a weight that got no gradient: w = soft(scale * w, threshold).
struct Decay {
  double scale = 1;
  double threshold = 0;
};

// The rate of each step, and the decay that any run of steps adds up to. Each step does
//     w = soft(w - rate * gradient, rate * l1) / (1 + rate * l2).
// The rate is constant over stretches of equal length, so a step's totals are found by a shift.
class Schedule {
 public:
  // The decay of all steps before some step.
  struct Totals {
    double log_divisor = 0;
    double threshold = 0;
  };

  // Each of `rates` holds for 2^stretch_bits steps.
  Schedule(const std::vector<double>& rates, double l1, double l2, unsigned stretch_bits = 0);
  // Falls from `first_rate` to `final_rate` over `steps` steps.
  static Schedule linear(double first_rate, uint64_t steps, double l1, double l2,
                         double final_rate = 0);

  bool decays() const { return l1_ > 0 || l2_ > 0; }
  // The highest step that the other functions take.
  uint64_t last_step() const { return (stretches_.size() - 1) << stretch_bits_; }
  double rate(uint64_t step) const { return stretches_[step >> stretch_bits_].rate; }

  Totals totals(uint64_t step) const;
  // The decay from `step` up to the later step whose totals are `now`.
  Decay decay_since(uint64_t step, Totals now) const;

 private:
  struct Stretch {
    double rate;
    double log_divisor;  // of one step
    Totals before;
  };
  Totals advance(const Stretch& stretch, uint64_t steps) const;

  std::vector<Stretch> stretches_;
  unsigned stretch_bits_;
  double l1_;
  double l2_;
};

}  // namespace wordkiln
