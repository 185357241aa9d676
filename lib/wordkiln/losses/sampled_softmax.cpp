#include "wordkiln/losses/sampled_softmax.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"

namespace wordkiln {
namespace {

class SampledSoftmax final : public Loss {
 public:
  SampledSoftmax(RowAccess& output, const Candidates& candidates, std::span<const float> rates)
      : rows_(output, rates), candidates_(candidates), drawn_(candidates.log_q.size()) {}

  void prepare(Block& block, Random& random, PrefetchQueue& queue) override {
    for (size_t draw = 0; draw < candidates_.draws; ++draw) {
      const uint32_t sample = candidates_.noise.draw(random);
      if (!drawn_[sample]) block.samples.push_back(sample);
      drawn_[sample] = true;
    }
    for (const uint32_t sample : block.samples) drawn_[sample] = false;
    rows_.prefetch(block.all_targets(), queue);
    rows_.prefetch(block.samples, queue);
  }

  void train(const LossStep& step) override {
    const Block& block = step.block;
    rows_.score(step, block.targets, block.samples);
    const MatrixView<float> samples = rows_.shared_scores();

    // The samples get a softmax of their own, with the examples across the lanes. Against a
    // target their log-sum stands for them all, which leaves a logistic loss.
    const size_t most = std::max(block.size(), block.targets.ids.size());
    if (ones_.size() < most) ones_.resize(most, 1);
    for (size_t j = 0; j < samples.rows; ++j) {
      ops_.add_scaled(samples.row(j), -candidates_.log_q[block.samples[j]], ones_.data());
    }
    hits_.for_each(block, [=](size_t sample, size_t i) { samples[sample][i] = -kHuge<float>; });
    log_sums_.resize(block.size());
    ops_.softmax_columns(samples, log_sums_.data());
    change_targets(step);

    // An example's samples lose what its targets gain.
    sample_changes_.resize(block.size());
    for (size_t i = 0; i < block.size(); ++i) {
      const float* gains = rows_.own_scores().data() + block.targets.offsets[i];
      sample_changes_[i] = -std::accumulate(gains, gains + block.targets[i].size(), 0.0F);
    }
    for (size_t j = 0; j < samples.rows; ++j) ops_.multiply(samples.row(j), sample_changes_.data());
    rows_.update(step);
  }

 private:
  void change_targets(const LossStep& step) {
    const IdGroups& targets = step.block.targets;
    const std::span<float> scores = rows_.own_scores();
    for (size_t i = 0; i < targets.size(); ++i) {
      for (size_t e = targets.offsets[i]; e < targets.offsets[i + 1]; ++e) {
        scores[e] -= candidates_.log_q[targets.ids[e]] + log_sums_[i];
        if (step.loss != nullptr) *step.loss += step.block.weights[i] * softplus(-scores[e]);
      }
    }
    weigh_entries(targets, step.block.weights, -step.rate, weights_);
    ops_.logistic_deltas(scores, ones_.data(), weights_.data());
  }

  GatheredRows rows_;
  const Candidates& candidates_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  AccidentalHits hits_;
  std::vector<bool> drawn_;
  std::vector<float> log_sums_;
  std::vector<float> sample_changes_;
  std::vector<float> weights_;
  std::vector<float> ones_;
};

}  // namespace

Candidates::Candidates(Noise distribution, size_t draw_count)
    : noise(std::move(distribution)), draws(draw_count) {
  for (const double chance : noise.probabilities()) {
    const double q = -std::expm1(static_cast<double>(draws) * std::log1p(-chance));
    log_q.push_back(q > 0 ? std::log(q) : 0);  // a class with no count is never a target either
  }
}

std::unique_ptr<Loss> make_sampled_softmax(RowAccess& output, const Candidates& candidates,
                                           std::span<const float> rates) {
  return std::make_unique<SampledSoftmax>(output, candidates, rates);
}

}  // namespace wordkiln
