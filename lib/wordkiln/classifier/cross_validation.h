#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/classifier/data.h"

namespace wordkiln {

// What a model that saw no copy of an example makes of its labels.
struct LabelVerdict {
  double doubt = 0;  // as Suspect::score
  std::vector<uint32_t> suggested;
};

// One for each example. What `options` leave at `auto` is chosen by trials.
std::vector<LabelVerdict> cross_validate(const ClassifierData& data, const Options& options,
                                         const Context& context);

}  // namespace wordkiln
