#include "wordkiln/losses/squared_error.h"

namespace wordkiln {
namespace {

class SquaredErrorLoss final : public Loss {
 public:
  explicit SquaredErrorLoss(const SquaredError& settings) : settings_(settings) {}

  void prepare(Block& /*block*/, Random& /*random*/, PrefetchQueue& /*queue*/) override {}

  void train(const LossStep& step) override {
    const Block& block = step.block;
    for (size_t i = 0; i < block.size(); ++i) {
      const float target = (block.targets.values[i] - settings_.mean) / settings_.deviation;
      const float gain = gain_of(block.inputs, i);
      for (size_t k = 0; k < settings_.column_rates.size(); ++k) {
        const float rate = step.rate * block.weights[i] * settings_.column_rates[k];
        step.change[i][k] = rate * (target - step.hidden[i][k]) / (1 + rate * gain);
      }
      const float error = target - step.hidden[i][0];
      if (step.loss != nullptr) *step.loss += block.weights[i] * error * error / 2;
    }
  }

 private:
  // How far an example's estimate moves for a change of 1.
  float gain_of(const IdGroups& inputs, size_t example) const {
    const std::span<const float> rates = settings_.input_rates;
    float gain = 0;
    for (size_t e = inputs.offsets[example]; e < inputs.offsets[example + 1]; ++e)
      gain += inputs.values[e] * inputs.values[e] * (rates.empty() ? 1 : rates[inputs.ids[e]]);
    return gain;
  }

  const SquaredError& settings_;
};

}  // namespace

std::unique_ptr<Loss> make_squared_error(const SquaredError& settings) {
  return std::make_unique<SquaredErrorLoss>(settings);
}

}  // namespace wordkiln
