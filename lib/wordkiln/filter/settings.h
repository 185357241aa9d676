#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "wordkiln/base/input_options.h"

namespace wordkiln {

// Holds for a record whose label has at least this probability.
struct FilterRule {
  std::string label;
  float threshold = 0.5;
};

// What a record must meet, all of it, to pass a step. Its score is a regressor's estimate, a
// next-word model's perplexity, or the probability of `label`. Without `label`, that is the highest
// among the labels of `keep`, or else of `drop`, or else of the model.
struct FilterConditions {
  std::string label;
  std::optional<float> min;
  std::optional<float> max;
  // The best share, above 0 and up to 1, of the records that reach the step. The best perplexity is
  // the lowest, and ties go to the earlier record.
  std::optional<double> top;
  std::vector<FilterRule> keep;  // one of these must hold, if there are any
  std::vector<FilterRule> drop;  // none of these may

  bool tests_score() const { return min || max || top; }
  bool tests_anything() const { return tests_score() || !keep.empty() || !drop.empty(); }
};

struct FilterOptions {
  // A record gains each step's score under the step's name, and a rejected one `rejected_by`.
  bool annotate = false;
  std::string annotate_in;  // the path of the JSON object that is to hold them, such as `a.b`
  std::string rejects;      // a folder for the records that fail
  std::string stats;        // a file for the statistics
  InputOptions reading;
  bool resume = false;  // leave out the files that an earlier run finished
};

struct StepStats {
  std::string name;
  uint64_t seen = 0;
  uint64_t dropped = 0;
  // Shares, each with the score that so many of the records seen stay below, to within 0.1%.
  std::vector<std::pair<double, float>> quantiles;
};

// They cover every file, whichever rank or earlier run filtered it.
struct FilterStats {
  uint64_t files = 0;
  uint64_t finished_before = 0;  // of those
  uint64_t records = 0;
  uint64_t kept = 0;
  uint64_t bad_records = 0;  // skipped, and not among `records`
  std::vector<StepStats> steps;
};

}  // namespace wordkiln
