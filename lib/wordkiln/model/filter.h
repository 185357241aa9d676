#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/input_options.h"
#include "wordkiln/base/progress.h"
#include "wordkiln/io/filter_plan.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Holds for a record whose label has at least this probability.
struct FilterRule {
  uint32_t label;
  float threshold;
};

struct FilterOptions {
  // A record passes if one of `keep` holds, or there are none, and if none of `drop` holds.
  std::vector<FilterRule> keep;
  std::vector<FilterRule> drop;
  // If not empty, a record gains the scores of the rules' labels, or else of its best label.
  std::string annotate;
  InputOptions reading;
  bool resume = false;  // leave out the files whose output exists
  size_t threads = 0;
  // Of processes that run the same job, each takes every `processes`th file.
  size_t process = 0;
  size_t processes = 1;
};

struct FilterCounts {
  uint64_t files = 0;
  uint64_t finished_before = 0;
  uint64_t records = 0;
  uint64_t kept = 0;
};

// Copies the records that pass, byte for byte and with each input's compression. Each output is
// written atomically, and does not depend on the number of threads.
FilterCounts filter_files(const Predictor& predictor, std::span<const FilterFile> files,
                          const FilterOptions& options, Progress& progress);

}  // namespace wordkiln
