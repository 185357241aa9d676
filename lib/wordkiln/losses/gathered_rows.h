#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/losses/loss.h"
#include "wordkiln/optim/row_access.h"

namespace wordkiln {

// The products of a loss that reads only some output rows: each example's own (its targets or its
// paths) and those that the block shares (its samples). The loss turns scores into changes in
// place, between `score` and `update`.
class GatheredRows {
 public:
  explicit GatheredRows(RowAccess& table, std::span<const float> rates = {})
      : table_(table), rates_(rates) {}

  void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) {
    table_.prefetch(ids, queue);
  }

  void score(const LossStep& step, const IdGroups& own, std::span<const uint32_t> shared);
  // One for each entry of `own`.
  std::span<float> own_scores() const { return own_scores_; }
  // A row for each shared id and a column for each example, without padding.
  MatrixView<float> shared_scores() const { return shared_scores_; }
  std::span<float* const> shared_rows() const {
    return {rows_.data() + own_scores_.size(), shared_scores_.rows};
  }

  // Each score must now be -rate * the loss's derivative by that score.
  void update(const LossStep& step);

 private:
  RowAccess& table_;
  std::span<const float> rates_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  Offsets groups_;
  std::vector<uint32_t> ids_;  // own, then shared
  std::vector<float*> rows_;
  std::vector<float> row_rates_;
  Matrix<float> scores_;
  std::span<float> own_scores_;
  MatrixView<float> shared_scores_;
};

// Gives each entry of group i the weight scale * example_weights[i].
void weigh_entries(const IdGroups& groups, std::span<const float> example_weights, float scale,
                   std::vector<float>& weights);

// Finds the samples that are also an example's targets, which must not count against it.
class AccidentalHits {
 public:
  // Calls hit(sample's index, example) for each.
  template <class Hit>
  void for_each(const Block& block, const Hit& hit) {
    ++mark_;
    for (const uint32_t id : block.all_targets()) marks_[id % marks_.size()] = mark_;
    const std::vector<uint32_t>& targets = block.targets.ids;
    for (size_t j = 0; j < block.samples.size(); ++j) {
      const uint32_t sample = block.samples[j];
      if (marks_[sample % marks_.size()] != mark_) continue;  // nearly always
      size_t example = 0;
      for (auto at = targets.begin(); (at = std::find(at, targets.end(), sample)) != targets.end();
           ++at) {
        const size_t entry = at - targets.begin();
        while (block.targets.offsets[example + 1] <= entry) ++example;
        hit(j, example);
      }
    }
  }

 private:
  std::array<uint16_t, 2048> marks_{};
  uint16_t mark_ = 0;
};

}  // namespace wordkiln
