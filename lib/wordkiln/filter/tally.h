#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "wordkiln/filter/steps.h"

namespace wordkiln {

// Counts verdicts. Tallies add up to the same in any order, so that the statistics do not depend on
// threads, ranks or restarts.
class Tally {
 public:
  explicit Tally(size_t steps) : rejected_(steps + 1), histograms_(steps) {}

  void add(const Steps& steps, Verdict verdict);
  uint64_t kept() const { return rejected_.back(); }

  std::string to_bytes() const;
  // Adds another tally of the same steps. Throws Error if the bytes are not one.
  void add_bytes(std::string_view bytes);
  FilterStats stats(const Steps& steps) const;

  uint64_t bad_records = 0;
  uint64_t kept_empty = 0;

 private:
  struct Bin {
    uint64_t count = 0;
    float lowest = INFINITY;
  };
  using Histogram = std::unordered_map<uint32_t, Bin>;

  static void add_to(Histogram& histogram, float score, uint64_t count);
  static std::vector<std::pair<double, float>> quantiles_of(const Histogram& histogram);

  std::vector<uint64_t> rejected_;  // by each step, and last by none
  std::vector<Histogram> histograms_;
};

// The same for a resumed run as for an unbroken one, so without `finished_before`.
std::string stats_json(const FilterStats& stats);

}  // namespace wordkiln
