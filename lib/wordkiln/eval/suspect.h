#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wordkiln {

// A record whose labels may be wrong.
struct Suspect {
  uint64_t number = 0;  // among all the records that were read, from 1
  uint64_t line = 0;    // in its file
  std::string id;       // under `id_field`
  bool id_is_number = false;
  std::string text;  // its start
  std::vector<std::string> given;
  std::vector<std::string> suggested;  // by a model that did not see it, likeliest first
  // From 0 to 1. For exclusive labels, how much probability that model puts elsewhere; for
  // independent ones, its largest disagreement over any label.
  double score = 0;
};

struct Audit {
  std::vector<Suspect> suspects;  // the worst first
  bool exclusive = true;          // whether one label is suggested for each record
};

}  // namespace wordkiln
