#pragma once

#include <optional>
#include <string>
#include <vector>

namespace wordkiln {

struct TuneSettings {
  double seconds = 60;
  std::string metric;  // as `eval --json` names it; empty for the one that sums the task up
  std::optional<size_t> k;
  std::vector<std::string> fixed;  // keys that keep their values
};

}  // namespace wordkiln
