#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wordkiln/base/progress.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

struct TuneSettings {
  double seconds = 60;
  std::string metric;  // as `eval --json` names it; empty for the one that sums the task up
  std::optional<size_t> k;
  std::vector<std::string> fixed;  // keys that keep their values
};

// Searches from `start` for the options that score best on `start.valid`, or else on a held-out
// part of the input. A request to stop ends the search with the best so far. The model's options
// train it again. Throws Error if no trial ends in time.
Model tune(const Options& start, const TuneSettings& settings, Progress& progress);

}  // namespace wordkiln
