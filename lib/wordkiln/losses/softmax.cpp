#include "wordkiln/losses/softmax.h"

#include <algorithm>
#include <vector>

#include "wordkiln/kernels/blas.h"
#include "wordkiln/losses/target_shares.h"

namespace wordkiln {
namespace {

// A block with more logits than this is trained in parts, to bound each thread's memory.
constexpr size_t kMostLogits = size_t{1} << 24;

class Softmax final : public Loss {
 public:
  explicit Softmax(RowAccess& output) : output_(output) {}

  void prepare(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {}

  void train(const LossStep& step) override {
    const MatrixView<float> table = output_.fetch_all(step.block.step);
    const size_t part = std::max<size_t>(kMostLogits / table.rows, 1);
    for (size_t first = 0; first < step.block.size(); first += part) {
      train_part(step, table, first, std::min(part, step.block.size() - first));
    }
  }

  double count_targets(const Block& block) const override { return weight_of_targets(block); }

 private:
  void train_part(const LossStep& step, MatrixView<float> table, size_t first, size_t count) {
    const MatrixView<const float> hidden{step.hidden[first], count, table.cols, step.hidden.stride};
    const MatrixView<float> change{step.change[first], count, table.cols, step.change.stride};
    logits_.resize(std::max(logits_.size(), count * table.rows));
    const MatrixView<float> z{logits_.data(), count, table.rows};

    multiply(hidden, table, z, {.transpose_b = true});
    for (size_t i = 0; i < count; ++i) {
      const double loss =
          to_gradient(z.row(i), targets_of(step.block, first + i), step.block.weights[first + i]);
      if (step.loss != nullptr) *step.loss += loss;
    }
    multiply(z, table, change, {.scale = -step.rate});
    multiply(z, hidden, table, {.transpose_a = true, .scale = -step.rate, .keep = 1});
  }

  // Replaces an example's logits with the gradient at them, and returns its loss.
  double to_gradient(std::span<float> z, LabelWeights<float> targets, float weight) const {
    double loss = 0;
    for (size_t k = 0; k < targets.classes.size(); ++k) loss -= targets[k] * z[targets.classes[k]];
    loss += targets.total() * ops_.softmax(z);
    to_softmax_gradient(ops_, z, targets, weight);
    return weight * loss;
  }

  const VectorOps<float>& ops_ = vector_ops<float>();
  RowAccess& output_;
  std::vector<float> logits_;
};

}  // namespace

std::unique_ptr<Loss> make_softmax(RowAccess& output) { return std::make_unique<Softmax>(output); }

}  // namespace wordkiln
