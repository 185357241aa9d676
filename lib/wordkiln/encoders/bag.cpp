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
  if (share_ == Share::whole) {
    if (shares_.size() < rows_.size()) shares_.resize(rows_.size(), 1);
    gather_rates(rates_, block.inputs.ids, shares_.data());
  } else if (!rates_.empty()) {
    shares_.resize(rows_.size());
    for (size_t e = 0; e < rows_.size(); ++e)
      shares_[e] = block.inputs.values[e] * rates_[block.inputs.ids[e]];
  }
  const bool as_given = share_ == Share::weighted && rates_.empty();
  const std::vector<float>& shares = as_given ? block.inputs.values : shares_;
  ops_.spread_groups(change, block.inputs.offsets, rows_.data(), shares.data(), ahead_);
}

}  // namespace wordkiln
