#pragma once

#include <string>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/filter/settings.h"
#include "wordkiln/options/settings.h"

// Steps as users write them.
namespace wordkiln {

// From the keys label, min, max, top, keep and drop. `labels` are the model's.
FilterConditions read_conditions(const Settings& settings, const Vocabulary& labels);

struct WrittenStep {
  std::string name;  // it may be empty
  std::string model;
  Settings conditions;
};

// Sets the options that the file gives. Throws UsageError, with the line, for a mistake.
std::vector<WrittenStep> read_steps_file(const std::string& path, FilterOptions& options);

}  // namespace wordkiln
