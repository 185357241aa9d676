#include "wordkiln/losses/negative_sampling.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"

namespace wordkiln {
namespace {

// How far a block's mean sample lies from the mean of the noise distribution, which the chunk's
// earlier blocks estimate.
class SampleError {
 public:
  void restart() { blocks_ = 0; }

  // Null for a chunk's first block. Valid until the next call.
  float* measure(std::span<float* const> samples, size_t cols) {
    if (means_.cols() != cols) means_ = Matrix<float>(2, cols);
    const MatrixView<float> error = means_.view().slice(0, 1);
    const std::span<float> mean = means_.view().row(1);
    if (blocks_ == 0) std::fill(mean.begin(), mean.end(), 0);
    shares_.resize(samples.size(), 1 / static_cast<float>(samples.size()));
    const size_t all[] = {0, samples.size()};
    ops_.combine_groups(error, all, samples.data(), shares_.data());
    ops_.add_scaled(error.row(0), -1, mean.data());
    blocks_ = std::min(blocks_ + 1, kBlocksRemembered);
    ops_.add_scaled(mean, 1 / blocks_, error.data);
    return blocks_ > 1 ? error.data : nullptr;
  }

 private:
  static constexpr float kBlocksRemembered = 50;

  const VectorOps<float>& ops_ = vector_ops<float>();
  Matrix<float> means_;
  std::vector<float> shares_;
  float blocks_ = 0;
};

class NegativeSampling final : public Loss {
 public:
  NegativeSampling(RowAccess& output, const Noise& noise, size_t negatives, size_t samples)
      : rows_(output),
        noise_(noise),
        samples_(samples),
        sample_weight_(static_cast<float>(negatives) / static_cast<float>(samples)) {}

  void start(Random& random) override {
    draws_.emplace(noise_, random);
    error_.restart();
  }

  void prepare(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    block.samples.resize(samples_);
    draws_.value().draw(block.samples);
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
    weigh_error(block, positives);
    rows_.update(step, error_.measure(rows_.shared_rows(), step.hidden.cols));
  }

 private:
  // Few samples push an example along their mean, which is off by chance. Giving that error back
  // leaves the expected step as it was and removes about half of its variance. It is given in
  // proportion to the targets' pull, which the push comes to balance, but which no sample affects.
  void weigh_error(const Block& block, std::span<const float> pulls) {
    const std::span<float> weights(rows_.nudge_weights(), block.size());
    for (size_t i = 0; i < block.size(); ++i)
      weights[i] = block.weights[i] * target_count(block, i);
    const float total = std::reduce(weights.begin(), weights.end());
    const float pull = total > 0 ? ops_.dot(pulls, ones_.data()) / total : 0;
    for (float& weight : weights) weight *= pull;
  }

  static float target_count(const Block& block, size_t example) {
    return static_cast<float>(static_cast<int32_t>(block.targets[example].size()));
  }

  // Gives each term its weight times `scale`.
  void weigh(const Block& block, float scale) {
    const size_t examples = block.size();
    weigh_entries(block.targets, block.weights, scale, positive_weights_);
    negative_weights_.resize(samples_ * examples);
    float* weights = negative_weights_.data();
    for (size_t i = 0; i < examples; ++i) {
      weights[i] = scale * block.weights[i] * target_count(block, i) * sample_weight_;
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
  std::optional<Noise::Run> draws_;
  SampleError error_;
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
