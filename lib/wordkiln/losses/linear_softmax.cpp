#include "wordkiln/losses/linear_softmax.h"

#include <algorithm>

#include "wordkiln/losses/target_shares.h"

namespace wordkiln {
namespace {

class LinearSoftmax final : public Loss {
 public:
  explicit LinearSoftmax(size_t classes) : classes_(classes) {}

  void prepare(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {}

  void train(const LossStep& step) override {
    for (size_t i = 0; i < step.block.size(); ++i) {
      const LabelWeights<float> targets = targets_of(step.block, i);
      const float weight = step.block.weights[i];
      const std::span<float> change(step.change[i], classes_);
      std::copy_n(step.hidden[i], classes_, change.begin());
      const float log_sum = ops_.softmax(change);
      to_softmax_gradient(ops_, change, targets, -step.rate * weight);
      for (size_t k = 0; step.loss != nullptr && k < targets.classes.size(); ++k)
        *step.loss += weight * targets[k] * (log_sum - step.hidden[i][targets.classes[k]]);
    }
  }

  double count_targets(const Block& block) const override { return weight_of_targets(block); }

 private:
  size_t classes_;
  const VectorOps<float>& ops_ = vector_ops<float>();
};

}  // namespace

std::unique_ptr<Loss> make_linear_softmax(size_t classes) {
  return std::make_unique<LinearSoftmax>(classes);
}

}  // namespace wordkiln
