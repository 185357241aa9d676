#pragma once

#include <vector>

#include "bindings.h"
#include "wordkiln/records.h"

namespace wordkiln::python {

// Python's `Source`.
struct Records {
  Source source;
};

inline std::vector<Source> sources_of(const std::vector<Records>& all) {
  std::vector<Source> sources;
  sources.reserve(all.size());
  for (const Records& records : all) sources.push_back(records.source);
  return sources;
}

}  // namespace wordkiln::python
