#include "wordkiln/losses/one_vs_all.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"
#include "wordkiln/losses/target_shares.h"

namespace wordkiln {
namespace {

constexpr float kSteepestHinge = 2;
// Untrained output rows give every class even odds, and hundreds of such terms in one step can
// wreck a model for good. A step is shortened as if it had at most this many labels too many.
constexpr float kMostSurplusLabels = 8;

float hinge_slope(float margin) { return std::min(std::max(1 - margin, 0.0F), kSteepestHinge); }

float squared_hinge(float margin) {
  const float gap = std::max(1 - margin, 0.0F);
  const float slope = std::min(gap, kSteepestHinge);
  return slope * (gap - slope / 2);
}

class OneVsAll final : public Loss {
 public:
  OneVsAll(RowAccess* output, size_t classes, BinaryLoss term)
      : term_(term), all_classes_(classes), targets_(classes), weights_(classes) {
    std::iota(all_classes_.begin(), all_classes_.end(), 0);
    if (output != nullptr) rows_.emplace(*output);
  }

  void prepare(Block& block, Random& /*random*/, PrefetchQueue& /*queue*/) override {
    for (size_t i = 0; rows_ && i < block.size(); ++i) {
      block.paths.ids.insert(block.paths.ids.end(), all_classes_.begin(), all_classes_.end());
      block.paths.end_group();
    }
  }

  void train(const LossStep& step) override {
    const size_t classes = all_classes_.size();
    if (rows_) {
      rows_->score(step, step.block.paths, {});
      for (size_t i = 0; i < step.block.size(); ++i) {
        to_changes(rows_->own_scores().subspan(i * classes, classes), step, i);
      }
      rows_->update(step);
      return;
    }
    for (size_t i = 0; i < step.block.size(); ++i) {
      std::copy_n(step.hidden[i], classes, step.change[i]);
      to_changes({step.change[i], classes}, step, i);
    }
  }

 private:
  // Replaces an example's scores with -rate * the gradient at them.
  void to_changes(std::span<float> scores, const LossStep& step, size_t example) {
    const float weight = step.block.weights[example];
    const LabelWeights<float> targets = targets_of(step.block, example);
    for (size_t k = 0; k < targets.classes.size(); ++k) targets_[targets.classes[k]] = targets[k];
    if (step.loss != nullptr) *step.loss += weight * loss_of(scores);
    if (term_ == BinaryLoss::logistic) {
      std::fill(weights_.begin(), weights_.end(), -step.rate * weight);
      ops_.logistic_deltas(scores, targets_.data(), weights_.data());
      const float unit = weights_.front() * weights_.front();
      const float surplus = ops_.dot(scores, weights_.data());
      if (surplus > kMostSurplusLabels * unit)
        ops_.shrink(scores, kMostSurplusLabels * unit / surplus, 0);
    } else {
      for (size_t k = 0; k < scores.size(); ++k) {
        const float pull = targets_[k] * hinge_slope(scores[k]);
        scores[k] = step.rate * weight * (pull - (1 - targets_[k]) * hinge_slope(-scores[k]));
      }
    }
    for (const uint32_t target : targets.classes) targets_[target] = 0;
  }

  double loss_of(std::span<const float> scores) const {
    double loss = 0;
    for (size_t k = 0; k < scores.size(); ++k) {
      const float share = targets_[k];
      loss += term_ == BinaryLoss::logistic
                  ? logistic_loss(scores[k], share)
                  : share * squared_hinge(scores[k]) + (1 - share) * squared_hinge(-scores[k]);
    }
    return loss;
  }

  BinaryLoss term_;
  std::vector<uint32_t> all_classes_;
  std::optional<GatheredRows> rows_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  std::vector<float> targets_;  // all 0 between examples
  std::vector<float> weights_;
};

}  // namespace

std::unique_ptr<Loss> make_one_vs_all(RowAccess* output, size_t classes, BinaryLoss term) {
  return std::make_unique<OneVsAll>(output, classes, term);
}

}  // namespace wordkiln
