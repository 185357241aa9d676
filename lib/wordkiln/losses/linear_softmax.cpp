#include "wordkiln/losses/linear_softmax.h"

#include <algorithm>

#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

class LinearSoftmax final : public Loss {
 public:
  explicit LinearSoftmax(size_t classes) : classes_(classes) {}

  void prepare(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {}

  void train(const LossStep& step) override {
    for (size_t i = 0; i < step.block.size(); ++i) {
      const std::span<const uint32_t> targets = step.block.targets[i];
      const float weight = step.block.weights[i];
      const std::span<float> change(step.change[i], classes_);
      std::copy_n(step.hidden[i], classes_, change.begin());
      const float log_sum = ops_.softmax(change);
      ops_.shrink(change, -step.rate * weight * static_cast<float>(targets.size()), 0);
      for (const uint32_t target : targets) {
        change[target] += step.rate * weight;
        if (step.loss != nullptr) *step.loss += weight * (log_sum - step.hidden[i][target]);
      }
    }
  }

 private:
  size_t classes_;
  const VectorOps<float>& ops_ = vector_ops<float>();
};

}  // namespace

std::unique_ptr<Loss> make_linear_softmax(size_t classes) {
  return std::make_unique<LinearSoftmax>(classes);
}

}  // namespace wordkiln
