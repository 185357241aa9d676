#pragma once

#include "wordkiln/base/matrix.h"
#include "wordkiln/base/random.h"
#include "wordkiln/kernels/prefetch_queue.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// What a loss needs to train one block.
struct LossStep {
  const Block& block;
  MatrixView<const float> hidden;
  // To be filled with -rate * the gradient at `hidden`. Its extra columns must stay zero.
  MatrixView<float> change;
  float rate;
  PrefetchQueue& ahead;  // the next block's rows, for the kernels to request
  double* loss;          // if not null, the block's loss is added to it
};

// Scores hidden vectors against targets and updates the output table. Each worker has its own.
// There is no separate bias: an encoder that wants one holds a column of `hidden` at 1.
class Loss {
 public:
  virtual ~Loss() = default;

  // Begins a chunk. As with an encoder, nothing may carry over from the last one.
  virtual void start(Random& /*random*/) {}
  // Called one block ahead: draws samples or looks up paths, and queues their rows.
  virtual void prepare(Block& block, Random& random, PrefetchQueue& queue) = 0;
  virtual void train(const LossStep& step) = 0;

  // How many targets the block's loss is the sum of, by their weights.
  virtual double count_targets(const Block& block) const {
    double count = 0;
    for (size_t i = 0; i < block.size(); ++i) {
      count += block.weights[i] * static_cast<double>(block.targets[i].size());
    }
    return count;
  }
};

}  // namespace wordkiln
