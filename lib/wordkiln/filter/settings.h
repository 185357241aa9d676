#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wordkiln/base/input_options.h"

namespace wordkiln {

// Holds for a record whose label has at least this probability.
struct FilterRule {
  std::string label;
  float threshold = 0.5;
};

struct FilterOptions {
  // A record passes if one of `keep` holds, or there are none, and if none of `drop` holds.
  std::vector<FilterRule> keep;
  std::vector<FilterRule> drop;
  // If not empty, a record gains the scores of the rules' labels, or else of its best label.
  std::string annotate;
  InputOptions reading;
  bool resume = false;      // leave out the files whose output exists
  std::string annotate_in;  // the path of the JSON object that is to hold `annotate`, such as `a.b`
};

struct FilterCounts {
  uint64_t files = 0;
  uint64_t finished_before = 0;
  uint64_t records = 0;
  uint64_t kept = 0;
};

}  // namespace wordkiln
