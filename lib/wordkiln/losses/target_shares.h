#pragma once

#include "wordkiln/kernels/softmax_gradient.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// An example's targets, with their shares if the block has any.
inline LabelWeights<float> targets_of(const Block& block, size_t example) {
  const IdGroups& targets = block.targets;
  return {targets[example],
          targets.values.empty() ? nullptr : targets.values.data() + targets.offsets[example]};
}

inline double weight_of_targets(const Block& block) {
  double sum = 0;
  for (size_t i = 0; i < block.size(); ++i) sum += block.weights[i] * targets_of(block, i).total();
  return sum;
}

}  // namespace wordkiln
