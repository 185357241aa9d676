#include "wordkiln/encoders/bag.h"

#include "wordkiln/optim/row_rates.h"

namespace wordkiln {

void BagEncoder::forward(const Block& block, MatrixView<float> hidden) {
  table_.fetch(block.inputs.ids, block.step, rows_);
  ops_.combine_groups(hidden, block.inputs.offsets, rows_.data(), block.inputs.values.data(),
                      ahead_);
  prefetch_rates(rates_, block.inputs.ids);
}

void BagEncoder::backward(const Block& block, MatrixView<const float> change) {
  if (share_ == Share::whole && shares_.size() < rows_.size()) shares_.resize(rows_.size(), 1);
  gather_rates(rates_, block.inputs.ids, shares_.data());
  const std::vector<float>& shares = share_ == Share::whole ? shares_ : block.inputs.values;
  ops_.spread_groups(change, block.inputs.offsets, rows_.data(), shares.data(), ahead_);
}

}  // namespace wordkiln
