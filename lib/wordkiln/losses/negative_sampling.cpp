#include "wordkiln/losses/negative_sampling.h"

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"
#include "wordkiln/losses/shared_negatives.h"

namespace wordkiln {
namespace {

class NegativeSamplingLoss final : public Loss {
 public:
  NegativeSamplingLoss(RowAccess& output, const NegativeSampling& settings)
      : rows_(output, settings.rates), negatives_(settings), offset_(settings.offset) {}

  void start(Random& random) override { negatives_.start(random); }

  void prepare(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    negatives_.draw(block);
    rows_.prefetch(block.all_targets(), queue);
    rows_.prefetch(block.samples, queue);
  }

  void train(const LossStep& step) override {
    const Block& block = step.block;
    rows_.score(step, block.targets, block.samples);
    const float pull = change_targets(step);

    targets_.resize(block.size());
    for (size_t i = 0; i < block.size(); ++i) {
      const auto count = static_cast<int32_t>(block.targets[i].size());  // quicker to convert
      targets_[i] = block.weights[i] * static_cast<float>(count);
    }
    const MatrixView<float> samples = rows_.shared_scores();
    hits_.for_each(block, [=](size_t sample, size_t i) { samples[sample][i] = -kHuge<float>; });
    negatives_.to_changes(step, targets_, samples, rows_.shared_rows());
    rows_.update(step);
    negatives_.add_control_variate(step, targets_, pull);
  }

 private:
  // Returns the sum of the changes.
  float change_targets(const LossStep& step) {
    const std::span<float> scores = rows_.own_scores();
    if (ones_.size() < scores.size()) ones_.resize(scores.size(), 1);
    ops_.add_scaled(scores, offset_, ones_.data());
    if (step.loss != nullptr) {
      weigh_entries(step.block.targets, step.block.weights, 1, weights_);
      for (size_t e = 0; e < scores.size(); ++e) *step.loss += weights_[e] * softplus(-scores[e]);
    }
    weigh_entries(step.block.targets, step.block.weights, -step.rate, weights_);
    ops_.logistic_deltas(scores, ones_.data(), weights_.data());
    return ops_.dot(scores, ones_.data());
  }

  GatheredRows rows_;
  SharedNegatives negatives_;
  float offset_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  AccidentalHits hits_;
  std::vector<float> targets_;
  std::vector<float> weights_;
  std::vector<float> ones_;
};

}  // namespace

std::unique_ptr<Loss> make_negative_sampling(RowAccess& output, const NegativeSampling& settings) {
  return std::make_unique<NegativeSamplingLoss>(output, settings);
}

}  // namespace wordkiln
