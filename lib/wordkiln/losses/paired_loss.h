#pragma once

#include "wordkiln/kernels/paired_step.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/losses/loss.h"

namespace wordkiln {

inline double loss_of_pairs(const VectorOps<float>& ops, const PairedStep<float>& terms) {
  double loss = 0;
  for (const ExamplePair<float>& pair : terms.pairs) {
    for (size_t term = 0; term < size_t{2} * pair.rows; ++term) {
      const size_t row = pair.first_row + term / 2;
      const float z = ops.dot(terms.x.row(pair.examples[term % 2]), terms.rows[row]) + terms.offset;
      loss += pair.weights[term % 2][term / 2] * softplus(terms.labels[row] != 0 ? -z : z);
    }
  }
  return loss;
}

// Takes a step on some terms of a block whose examples all weigh the same. Returns the sum of the
// deltas.
inline float train_pairs(const VectorOps<float>& ops, const LossStep& step, PairedStep<float> terms,
                         PrefetchQueue& ahead) {
  const float weight = step.block.weights.front();
  if (step.loss != nullptr) *step.loss += weight * loss_of_pairs(ops, terms);
  terms.rate = weight * step.rate;
  return ops.step_pairs(terms, &ahead);
}

}  // namespace wordkiln
