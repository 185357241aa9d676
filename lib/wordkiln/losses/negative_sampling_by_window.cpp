#include <algorithm>

#include "wordkiln/losses/gathered_rows.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/losses/paired_loss.h"
#include "wordkiln/losses/shared_negatives.h"
#include "wordkiln/optim/row_rates.h"

namespace wordkiln {
namespace {

using Pair = ExamplePair<float>;

// More would push their rows out of the first-level cache between the scores and the update.
constexpr size_t kPairsAtOnce = 4;

// The weight of each place in a window.
class DistanceWeights {
 public:
  explicit DistanceWeights(size_t radius) : centre_(radius + 1), sums_(radius + 1) {
    for (size_t distance = 1; distance <= radius; ++distance) {
      const float weight = static_cast<float>(radius + 1 - distance) / static_cast<float>(radius);
      weights_[centre_ - distance] = weights_[centre_ + distance] = weight;
      sums_[distance] = sums_[distance - 1] + weight;
    }
  }

  // Those of the places from `before` places ahead of the centre on.
  const float* from(size_t before) const { return &weights_[centre_ - before]; }
  const float* zeros() const { return &weights_[Pair::kMostRows]; }
  float total(Window window) const {
    return sums_[window.centre - window.begin] + sums_[window.end - 1 - window.centre];
  }

 private:
  size_t centre_;
  std::array<float, 2 * Pair::kMostRows> weights_{};
  std::vector<float> sums_;
};

class NegativeSamplingByWindow final : public Loss {
 public:
  NegativeSamplingByWindow(RowAccess& output, const NegativeSampling& settings, size_t radius)
      : output_(output),
        samples_(output, settings.rates),
        settings_(settings),
        negatives_(settings),
        weights_(radius) {}

  void start(Random& random) override { negatives_.start(random); }

  void prepare(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    negatives_.draw(block);
    output_.prefetch(block.samples, queue);
    output_.prefetch(block.all_targets(), queue);
    prefetch_rates(settings_.rates, block.all_targets());
  }

  void train(const LossStep& step) override {
    const Block& block = step.block;
    targets_.resize(block.size());
    for (size_t i = 0; i < block.size(); ++i) {
      targets_[i] = block.weights.front() * weights_.total(block.windows[i]);
    }
    no_targets_.offsets.resize(block.size() + 1);
    samples_.score(step, no_targets_, block.samples);
    negatives_.to_changes(step, targets_, samples_.shared_scores(), samples_.shared_rows());
    samples_.update(step);
    negatives_.add_control_variate(step, targets_, train_targets(step));
  }

  double count_targets(const Block& block) const override {
    double count = 0;
    for (const Window window : block.windows) count += weights_.total(window);
    return count * block.weights.front();
  }

 private:
  // Returns the sum of the changes.
  float train_targets(const LossStep& step) {
    const std::vector<uint32_t>& words = step.block.words;
    output_.fetch(words, step.block.step, rows_);
    if (const size_t size = words.size() + Pair::kMostRows; ones_.size() < size) {
      ones_.resize(size, 1);
      rates_.resize(size, 1);
    }
    gather_rates(settings_.rates, words, rates_.data());

    pair_up(step.block.windows);

    float pull = 0;
    for (std::span<const Pair> left = pairs_; !left.empty();) {
      const auto some = left.first(std::min(left.size(), kPairsAtOnce));
      pull += train_pairs(ops_, step,
                          {step.hidden, step.change, some, rows_.data(), ones_.data(),
                           rates_.data(), settings_.offset},
                          step.ahead);
      left = left.subspan(some.size());
    }
    return pull;
  }

  void pair_up(std::span<const Window> windows) {
    pairs_.clear();
    for (uint32_t i = 0; i < windows.size(); ++i) {
      const Window first = windows[i];
      Pair pair{{i, i},
                first.begin,
                first.end - first.begin,
                {weights_.from(first.centre - first.begin), weights_.zeros()}};
      if (i + 1 < windows.size() && first.is_followed_by(windows[i + 1])) {
        pair.examples[1] = ++i;
        pair.rows = windows[i].end - first.begin;
        pair.weights[1] = pair.weights[0] - 1;
      }
      pairs_.push_back(pair);
    }
  }

  RowAccess& output_;
  GatheredRows samples_;
  NegativeSampling settings_;
  SharedNegatives negatives_;
  DistanceWeights weights_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  IdGroups no_targets_;
  std::vector<float> targets_;
  std::vector<Pair> pairs_;
  std::vector<float*> rows_;
  std::vector<float> rates_;
  std::vector<float> ones_;
};

}  // namespace

std::unique_ptr<Loss> make_negative_sampling_by_window(RowAccess& output,
                                                       const NegativeSampling& settings,
                                                       size_t radius) {
  return std::make_unique<NegativeSamplingByWindow>(output, settings, radius);
}

}  // namespace wordkiln
