#include "wordkiln/encoders/bag.h"

namespace wordkiln {

void BagEncoder::forward(const Block& block, MatrixView<float> hidden) {
  table_.fetch(block.inputs.ids, block.step, rows_);
  ops_.combine_groups(hidden, block.inputs.offsets, rows_.data(), block.inputs.values.data(),
                      ahead_);
}

void BagEncoder::backward(const Block& block, MatrixView<const float> change) {
  if (share_ == Share::whole && ones_.size() < rows_.size()) ones_.resize(rows_.size(), 1);
  const std::vector<float>& shares = share_ == Share::whole ? ones_ : block.inputs.values;
  ops_.spread_groups(change, block.inputs.offsets, rows_.data(), shares.data(), ahead_);
}

}  // namespace wordkiln
