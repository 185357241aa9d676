#pragma once

#include <string>
#include <vector>

#include <cstddef>

namespace wordkiln {

struct Score {
  std::string file;
  std::string metric;  // as `eval --json` names it
  double value = 0;
};

struct EpochRecord {
  size_t epoch = 0;  // from 1
  double loss = 0;   // the mean training loss of a target
  std::vector<Score> validation;
};

}  // namespace wordkiln
