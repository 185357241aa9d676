#pragma once

#include <array>
#include <cstdint>

#include "wordkiln/optim/schedule.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// The loss of the blocks on which it was measured, which are a sample of all.
struct LossTotal {
  double loss = 0;
  double targets = 0;  // weighted

  double mean() const { return targets > 0 ? loss / targets : 0; }
  LossTotal& operator+=(const LossTotal& other) {
    loss += other.loss;
    targets += other.targets;
    return *this;
  }
};

// Runs an encoder and a loss over chunks, a block at a time.
class Worker {
 public:
  Worker(Learner learner, size_t hidden_size, const Schedule& schedule, uint64_t seed);

  // The result depends on the visit and on the rows, and not on what this worker did before.
  LossTotal train(const ChunkVisit& visit);

 private:
  bool prepare(Block& block, Random& random);
  void train_block(const Block& block, LossTotal* total);

  Learner learner_;
  size_t width_;
  const Schedule& schedule_;
  uint64_t seed_;
  std::array<Block, 2> blocks_;
  PrefetchQueue queue_;
  Matrix<float> hidden_;
  Matrix<float> change_;
};

}  // namespace wordkiln
