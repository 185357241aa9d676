#include "wordkiln/losses/negative_sampling.h"

#include <algorithm>

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"

namespace wordkiln {
namespace {

class NegativeSampling final : public Loss {
 public:
  NegativeSampling(RowAccess& output, const Noise& noise, size_t negatives, size_t samples)
      : rows_(output),
        noise_(noise),
        samples_(samples),
        sample_weight_(static_cast<float>(negatives) / static_cast<float>(samples)) {}

  void prepare(Block& block, Random& random, PrefetchQueue& queue) override {
    block.samples.resize(samples_);
    noise_.draw_run(block.samples, random);
    rows_.prefetch(block.all_targets(), queue);
    rows_.prefetch(block.samples, queue);
  }

  void train(const LossStep& step) override {
    const Block& block = step.block;
    rows_.score(step, block.targets, block.samples);
    const std::span<float> positives = rows_.own_scores();
    const std::span<float> negatives(rows_.shared_scores().data, samples_ * block.size());
    if (step.loss != nullptr) {
      weigh(block, 1);
      for (size_t e = 0; e < positives.size(); ++e) {
        *step.loss += positive_weights_[e] * softplus(-positives[e]);
      }
      for (size_t e = 0; e < negatives.size(); ++e) {
        *step.loss += negative_weights_[e] * softplus(negatives[e]);
      }
    }
    weigh(block, -step.rate);
    if (ones_.size() < positives.size()) ones_.resize(positives.size(), 1);
    ops_.logistic_deltas(positives, ones_.data(), positive_weights_.data());
    ops_.logistic_deltas(negatives, nullptr, negative_weights_.data());
    rows_.update(step);
  }

 private:
  // Gives each term its weight times `scale`.
  void weigh(const Block& block, float scale) {
    const size_t examples = block.size();
    weigh_entries(block.targets, block.weights, scale, positive_weights_);
    negative_weights_.resize(samples_ * examples);
    float* weights = negative_weights_.data();
    for (size_t i = 0; i < examples; ++i) {
      const auto targets = static_cast<float>(block.targets[i].size());
      weights[i] = scale * block.weights[i] * targets * sample_weight_;
    }
    for (size_t rows = 1; rows < samples_; rows *= 2) {  // every sample's row is the same
      std::copy_n(weights, std::min(rows, samples_ - rows) * examples, weights + rows * examples);
    }
    hits_.for_each(block, [=](size_t sample, size_t i) { weights[sample * examples + i] = 0; });
  }

  GatheredRows rows_;
  const Noise& noise_;
  size_t samples_;
  float sample_weight_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  AccidentalHits hits_;
  std::vector<float> positive_weights_;
  std::vector<float> negative_weights_;
  std::vector<float> ones_;
};

}  // namespace

std::unique_ptr<Loss> make_negative_sampling(RowAccess& output, const Noise& noise,
                                             size_t negatives, size_t samples) {
  return std::make_unique<NegativeSampling>(output, noise, negatives, samples);
}

}  // namespace wordkiln
