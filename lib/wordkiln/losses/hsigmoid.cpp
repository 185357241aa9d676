#include "wordkiln/losses/hsigmoid.h"

#include "wordkiln/kernels/scalar.h"
#include "wordkiln/losses/gathered_rows.h"

namespace wordkiln {
namespace {

class Hsigmoid final : public Loss {
 public:
  Hsigmoid(RowAccess& nodes, const IdGroups& paths, std::span<const float> rates)
      : rows_(nodes, rates), paths_(paths) {}

  void prepare(Block& block, Random& /*random*/, PrefetchQueue& queue) override {
    IdGroups& joined = block.paths;
    for (size_t i = 0; i < block.size(); ++i) {
      for (const uint32_t target : block.targets[i]) {
        const auto nodes = paths_[target];
        const float* bits = paths_.values.data() + paths_.offsets[target];
        joined.ids.insert(joined.ids.end(), nodes.begin(), nodes.end());
        joined.values.insert(joined.values.end(), bits, bits + nodes.size());
      }
      joined.end_group();
    }
    for (const uint32_t target : block.all_targets()) rows_.prefetch(paths_[target], queue);
  }

  void train(const LossStep& step) override {
    const IdGroups& paths = step.block.paths;
    rows_.score(step, paths, {});
    const std::span<float> scores = rows_.own_scores();
    if (step.loss != nullptr) {
      weigh_entries(paths, step.block.weights, 1, weights_);
      for (size_t e = 0; e < scores.size(); ++e) {
        *step.loss += weights_[e] * softplus(paths.values[e] != 0 ? -scores[e] : scores[e]);
      }
    }
    weigh_entries(paths, step.block.weights, -step.rate, weights_);
    ops_.logistic_deltas(scores, paths.values.data(), weights_.data());
    rows_.update(step);
  }

 private:
  GatheredRows rows_;
  const IdGroups& paths_;
  const VectorOps<float>& ops_ = vector_ops<float>();
  std::vector<float> weights_;
};

}  // namespace

std::unique_ptr<Loss> make_hsigmoid(RowAccess& nodes, const IdGroups& paths,
                                    std::span<const float> rates) {
  return std::make_unique<Hsigmoid>(nodes, paths, rates);
}

}  // namespace wordkiln
