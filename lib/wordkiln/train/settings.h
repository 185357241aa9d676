#pragma once

#include <cstdint>
#include <string>

#include "wordkiln/options/choices.h"

namespace wordkiln {

// What the training loop obeys.
struct LoopSettings {
  size_t epochs = 1;
  double learning_rate = 0;  // at the start; it falls linearly
  double final_rate = 0;
  double l1 = 0;
  double l2 = 0;
  uint64_t seed = 1;
  bool deterministic = false;
  std::string checkpoint;  // its path; empty if the run keeps none
  Interval checkpoint_every;
  bool resume = false;
};

}  // namespace wordkiln
