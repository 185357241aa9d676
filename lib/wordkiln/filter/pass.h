#pragma once

#include <functional>
#include <span>
#include <string>

#include "wordkiln/filter/state.h"
#include "wordkiln/filter/tally.h"
#include "wordkiln/filter/top.h"

namespace wordkiln {

// How far one input has come.
struct FileJob {
  FilterFile file;
  std::string version;   // of the input, when the run began
  std::string basis;     // all that its next results depend on, beside the run's settings
  std::string verdicts;  // the file with those of the last pass, if there was one
  Cutoff cutoff;         // for the step that ended that pass
};

// One read of the inputs, which applies the steps from `first` up to `end`. A step with `top` ends
// a pass, since no record can go on until all have their score.
struct Pass {
  const Steps& steps;
  size_t first;
  size_t end;
  const FilterOptions& options;
  const RunState& state;
  const Context& context;

  // Saves each input's verdicts in the state.
  void score(std::span<const FileJob> jobs) const;
  // Writes the outputs, and calls `finished` for each input on any thread.
  void copy(std::span<const FileJob> jobs,
            const std::function<void(const FileJob&, const Tally&)>& finished) const;
};

}  // namespace wordkiln
