#pragma once

#include <vector>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// An encoder whose hidden vector is the weighted sum of an example's input rows: the product of
// the block's CSR inputs and the table. Subclasses make the blocks.
class BagEncoder : public Encoder {
 public:
  // What an input row gets of its example's change.
  enum class Share {
    weighted,  // its weight's share, which is the true gradient
    whole,     // all of it, as in word2vec's CBOW and fastText's subwords
  };

  void forward(const Block& block, MatrixView<float> hidden) override;
  void backward(const Block& block, MatrixView<const float> change) override;

 protected:
  // If `rates` is not empty, a row gets that multiple of its share.
  BagEncoder(RowAccess& table, Share share, std::span<const float> rates = {})
      : table_(table), share_(share), rates_(rates) {}

  // Call this at the end of `next`.
  void prefetch(const Block& block, PrefetchQueue& queue) { prefetch(block.inputs.ids, queue); }
  void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) {
    table_.prefetch(ids, queue);
    ahead_ = &queue;
  }

 private:
  RowAccess& table_;
  Share share_;
  std::span<const float> rates_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  PrefetchQueue* ahead_ = nullptr;
  std::vector<float*> rows_;
  std::vector<float> shares_;
};

}  // namespace wordkiln
