#include "wordkiln/train/worker.h"

#include <utility>

#include "wordkiln/base/denormals.h"
#include "wordkiln/base/scratch.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

// Measuring a block's loss costs several times as much as training it.
constexpr uint64_t kBlocksPerMeasurement = 256;

}  // namespace

Worker::Worker(Learner learner, size_t hidden_size, const Schedule& schedule, uint64_t seed)
    : learner_(std::move(learner)),
      width_(round_up(hidden_size, vector_ops<float>().lanes())),
      schedule_(schedule),
      seed_(seed) {}

LossTotal Worker::train(const ChunkVisit& visit) {
  [[maybe_unused]] const FlushDenormals flush;
  Random random(Random(seed_, visit.epoch).next(), visit.chunk);
  learner_.encoder->start(visit, random);
  learner_.loss->start(random);
  LossTotal total;
  bool more = prepare(blocks_[0], random);
  for (size_t count = 0; more; ++count) {
    queue_.issue_rest();
    more = prepare(blocks_[(count + 1) % 2], random);
    train_block(blocks_[count % 2], count % kBlocksPerMeasurement == 0 ? &total : nullptr);
  }
  return total;
}

bool Worker::prepare(Block& block, Random& random) {
  block.clear();
  if (!learner_.encoder->next(block, random, queue_)) return false;
  learner_.loss->prepare(block, random, queue_);
  return true;
}

void Worker::train_block(const Block& block, LossTotal* total) {
  const size_t examples = block.size();
  if (examples == 0) return;
  const MatrixView<float> hidden = scratch_rows(hidden_, examples, width_);
  const MatrixView<float> change = scratch_rows(change_, examples, width_);

  learner_.encoder->forward(block, hidden);
  learner_.loss->train({block, hidden, change, static_cast<float>(schedule_.rate(block.step)),
                        queue_, total == nullptr ? nullptr : &total->loss});
  learner_.encoder->backward(block, change);
  if (total != nullptr) total->targets += learner_.loss->count_targets(block);
}

}  // namespace wordkiln
