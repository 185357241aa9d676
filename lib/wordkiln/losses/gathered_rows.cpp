#include "wordkiln/losses/gathered_rows.h"

#include <algorithm>

#include "wordkiln/optim/row_rates.h"

namespace wordkiln {

void GatheredRows::score(const LossStep& step, const IdGroups& own,
                         std::span<const uint32_t> shared) {
  groups_ = own.offsets;
  ids_ = own.ids;
  ids_.insert(ids_.end(), shared.begin(), shared.end());
  table_.fetch(ids_, step.block.step, rows_);
  prefetch_rates(rates_, ids_);

  const size_t shared_count = shared.size() * step.hidden.rows;
  if (const size_t count = shared_count + own.ids.size(); scores_.cols() < count) {
    scores_ = Matrix<float>(1, 2 * count);
  }
  shared_scores_ = {scores_[0], shared.size(), step.hidden.rows};
  own_scores_ = {scores_[0] + shared_count, own.ids.size()};

  if (!shared.empty()) {
    ops_.dot_shared(step.hidden, shared_rows().data(), shared_scores_, &step.ahead);
  }
  // Last, so that these rows are still in the first-level cache for `update`.
  if (own.ids.empty()) return;
  ops_.dot_groups(step.hidden, groups_, rows_.data(), own_scores_.data(), &step.ahead);
}

void GatheredRows::update(const LossStep& step) {
  float* const* shared = shared_rows().data();
  const bool any_shared = shared_scores_.rows > 0;
  // Both sums come first: they must read the rows as they were.
  ops_.combine_groups(step.change, groups_, rows_.data(), own_scores_.data(), &step.ahead);
  if (any_shared) ops_.sum_shared(step.change, shared, shared_scores_, &step.ahead);

  const float* shared_rates = nullptr;
  if (!rates_.empty()) {
    row_rates_.resize(ids_.size());
    gather_rates(rates_, ids_, row_rates_.data());
    ops_.multiply(own_scores_, row_rates_.data());
    shared_rates = row_rates_.data() + own_scores_.size();
  }
  if (!own_scores_.empty()) {
    ops_.spread_groups(step.hidden, groups_, rows_.data(), own_scores_.data(), &step.ahead);
  }
  if (any_shared)
    ops_.spread_shared(step.hidden, shared, shared_scores_, &step.ahead, shared_rates);
}

void weigh_entries(const IdGroups& groups, std::span<const float> example_weights, float scale,
                   std::vector<float>& weights) {
  // Weights are mostly equal, and one long fill is much cheaper than many short ones.
  weights.assign(groups.ids.size(), scale * example_weights.front());
  for (size_t i = 1; i < groups.size(); ++i) {
    if (example_weights[i] == example_weights.front()) continue;
    std::fill_n(weights.data() + groups.offsets[i], groups[i].size(), scale * example_weights[i]);
  }
}

}  // namespace wordkiln
