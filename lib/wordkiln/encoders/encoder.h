#pragma once

#include <cstdint>

#include "wordkiln/base/matrix.h"
#include "wordkiln/base/random.h"
#include "wordkiln/kernels/prefetch_queue.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

// One visit to one chunk of the training data.
struct ChunkVisit {
  size_t epoch;
  size_t chunk;
  uint64_t first_step;
};

// Makes examples from a chunk, and turns their input rows into hidden vectors. Each worker has its
// own. The loop makes the next block before it trains the current one, so `next` must not disturb
// what `forward` keeps for `backward`. Nothing may carry over from one chunk to another: that is
// what makes a resumed or deterministic run repeat itself.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual void start(const ChunkVisit& visit, Random& random) = 0;
  // Fills the cleared `block` and queues its input rows. False at the end of the chunk.
  virtual bool next(Block& block, Random& random, PrefetchQueue& queue) = 0;

  // Fills a row of `hidden` for each example. Its width is the hidden size rounded up to whole
  // SIMD vectors; the extra columns must stay zero.
  virtual void forward(const Block& block, MatrixView<float> hidden) = 0;
  // Updates the encoder's rows. `change` is -rate * the loss's gradient at `hidden`.
  virtual void backward(const Block& block, MatrixView<const float> change) = 0;
};

}  // namespace wordkiln
