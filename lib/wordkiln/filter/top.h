#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/steps.h"

namespace wordkiln {

// Which of one file's records are in a step's `top`.
struct Cutoff {
  uint32_t merit = 0;
  uint64_t ties = 0;  // how many of just that merit are in

  // For each record that reaches the step, in order.
  bool admits(uint32_t candidate) {
    if (candidate != merit || ties == 0) return candidate > merit;
    --ties;
    return true;
  }
};

// The exact cutoff for each of this rank's files of verdicts, in constant memory. File i of rank r
// is number i * ranks + r of the input.
std::vector<Cutoff> find_cutoffs(const Steps& steps, size_t step,
                                 std::span<const std::string> verdict_files,
                                 const Context& context);

}  // namespace wordkiln
