#include "wordkiln/losses/gathered_rows.h"

#include <algorithm>

namespace wordkiln {

void GatheredRows::score(const LossStep& step, const IdGroups& own,
                         std::span<const uint32_t> shared) {
  groups_ = own.offsets;
  ids_ = own.ids;
  ids_.insert(ids_.end(), shared.begin(), shared.end());
  table_.fetch(ids_, step.block.step, rows_);

  const size_t shared_count = (shared.size() + 1) * step.hidden.rows;  // with the nudge
  if (const size_t count = shared_count + own.ids.size(); scores_.cols() < count) {
    scores_ = Matrix<float>(1, 2 * count);
  }
  shared_scores_ = {scores_[0], shared.size(), step.hidden.rows};
  own_scores_ = {scores_[0] + shared_count, own.ids.size()};

  if (!shared.empty()) {
    ops_.dot_shared(step.hidden, shared_rows().data(), shared_scores_, &step.ahead);
  }
  // Last, so that these rows are still in the first-level cache for `update`.
  ops_.dot_groups(step.hidden, groups_, rows_.data(), own_scores_.data(), &step.ahead);
}

void GatheredRows::update(const LossStep& step, float* nudge) {
  MatrixView<float> summed = shared_scores_;
  if (nudge != nullptr) {
    rows_.push_back(nudge);
    ++summed.rows;
  }
  float* const* shared_rows = rows_.data() + own_scores_.size();
  const bool any_shared = shared_scores_.rows > 0;
  // Both sums come first: they must read the rows as they were.
  ops_.combine_groups(step.change, groups_, rows_.data(), own_scores_.data(), &step.ahead);
  if (any_shared) ops_.sum_shared(step.change, shared_rows, summed, &step.ahead);
  ops_.spread_groups(step.hidden, groups_, rows_.data(), own_scores_.data(), &step.ahead);
  if (any_shared) ops_.spread_shared(step.hidden, shared_rows, shared_scores_, &step.ahead);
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
