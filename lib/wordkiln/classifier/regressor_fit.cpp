#include "wordkiln/classifier/regressor_fit.h"

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/fit.h"
#include "wordkiln/classifier/naive_bayes.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/warm_start.h"
#include "wordkiln/encoders/records.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {
namespace {

// To naive Bayes, a score is a share of two classes, high and low.
std::vector<float> feature_rates(const ClassifierData& data, std::span<const Visit> visits,
                                 const ScoreCurve& curve, const Context& context) {
  constexpr double kSharpness = 2;
  const auto high_and_low = [&](const Example& example, std::span<float> shares) {
    shares[0] = static_cast<float>(sigmoid(kSharpness * standard_score(data, curve, example)));
    shares[1] = 1 - shares[0];
  };
  return naive_bayes_rates(data, visits, 2, high_and_low, context);
}

}  // namespace

Model fit_regressor(const ClassifierData& data, std::span<const Visit> visits,
                    const Options& options, const ScoreCurve& curve,
                    std::vector<float> column_rates, const Validator& validate,
                    const Context& context) {
  Model model = data.untrained;
  model.options = options;
  curve.store(model);
  std::vector<float> rates;
  if (options.feature_weights == FeatureWeights::naive_bayes)
    rates = feature_rates(data, visits, curve, context);

  Plan plan = start_plan(options, validate);
  plan.step_unit = "records";
  plan.serial_steps = kSerialVisits;
  plan.input_hash = data.hash;
  plan.hidden_size = column_rates.size();
  plan.chunk_steps = chunk_sizes(visits.size());
  const size_t rows = data.space->size() + 1;
  require_memory_for(rows, plan.hidden_size, plan, context, message("lower $max_features"));
  plan.tables.push_back({kInputTable, Matrix<float>(rows, plan.hidden_size)});
  mark_pooled_rows_hot(*data.space, plan.tables[0]);
  if (data.initial) start_regressor(*data.initial, *data.space, plan.tables[0].weights.view());

  const RecordEncoding encoding{.examples = data.examples.get(),
                                .space = data.space.get(),
                                .dropout = options.dropout,
                                .seed = options.seed,
                                .rates = rates,
                                .pooled_weight = options.pretrained_weight};
  const LossFactory loss(
      {.kind = LossKind::squared_error,
       .squared_error = {static_cast<float>(curve.mean() - data.score_origin),
                         static_cast<float>(curve.deviation()), std::move(column_rates), rates}},
      {});
  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{make_record_encoder(encoding, visits, *tables[0]), loss.make(nullptr)};
  };
  run_training(model, std::move(plan), context_for(visits, context));
  return model;
}

}  // namespace wordkiln
