#include "wordkiln/classifier/training.h"

#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/fit.h"
#include "wordkiln/classifier/hyperparameters.h"
#include "wordkiln/classifier/trials.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

// A trial on part of this many records would be a poor guide to the final model's confidence. That
// model is calibrated itself, on a few records which it can spare.
constexpr size_t kManyRecords = 100'000;
constexpr size_t kCalibrationRecords = 2'000;

Choice choose(const ClassifierData& data, const Options& options, std::span<const float> weights,
              bool must_calibrate, const Context& context) {
  const std::optional<Model> checkpoint = find_checkpoint(options);
  if (!checkpoint) return choose_by_trials(data, options, weights, must_calibrate, context);
  Options resumed = options;
  const Options& then = checkpoint->options;
  resumed.loss = then.loss;
  resumed.head = then.head;
  resumed.binary_loss = then.binary_loss;
  resumed.feature_weights = then.feature_weights;
  resumed.dim = then.dim;
  resumed.epochs = then.epochs;
  resumed.lr = then.lr;
  resumed.dropout = then.dropout;
  resumed.pretrained_weight = then.pretrained_weight;
  return {resumed, Calibration(*checkpoint)};
}

Split final_split(const Examples& examples, uint64_t seed) {
  if (examples.size() >= kManyRecords) {
    const Folds folds(examples, examples.size(), seed);
    if (folds.texts() >= kManyRecords) return folds.split(folds.texts() / kCalibrationRecords, 0);
  }
  Split all{std::vector<uint32_t>(examples.size())};
  std::iota(all.trained.begin(), all.trained.end(), 0);
  return all;
}

Model train_classifier(const ClassifierData& data, const Options& given, const Validator& validate,
                       const Context& context) {
  const Options options = data.resolve(given);
  const std::vector<float> weights =
      example_weights(*data.examples, data.labels(), options.class_weight);
  const Split split = final_split(*data.examples, options.seed);
  Choice choice = choose(data, options, weights, split.held_out.empty(), context);
  context.note(
      fmt::format("chose {}{}", describe_hyperparameters(choice.options),
                  choice.precision
                      ? fmt::format(": {} is {:.1f}% on held-out records",
                                    data.has_shares() ? "the best label's share" : "precision at 1",
                                    100 * *choice.precision)
                      : ""));

  Model model = fit_classifier(data, visits_to(split.trained, weights), choice.options,
                               choice.calibration, validate, context);
  if (!split.held_out.empty()) {
    HeldOutScores scores;
    score_held_out(model, data, split.held_out, weights, scores, {});  // too near the end to stop
    choice.calibration.fit(scores);
    choice.calibration.store(model);
    context.note(fmt::format("calibrated on {} records that training left out", scores.size()));
  }
  pack_weights(model);
  model.metadata["head"] = name_of(model.options.head);
  model.metadata["features"] = std::to_string(model.tensor(kFeatureScales).shape.front() - 1);
  return model;
}

}  // namespace

Options classifier_defaults() {
  Options options;
  options.model = "classifier";
  options.loss = LossKind::automatic;
  options.feature_weights = FeatureWeights::automatic;
  options.tree = "learned";
  options.dim = kAuto;
  options.negatives = 64;
  options.tokenizer = TokenizerKind::words;
  options.char_ngrams = kAutoLengths;
  options.word_ngrams = kAuto;
  options.min_count = kAuto;
  options.max_features = kAuto;
  options.epochs = kAuto;
  options.lr = kAutoReal;
  options.dropout = kAutoReal;
  return options;
}

Trainer prepare_classifier(const RecordSource& input, const InitialModel& initial,
                           const Options& options, const Context& context) {
  check_classifier_options(options);
  if (initial && initial->options.loss == LossKind::squared_error)
    throw UsageError("$init is a regressor, and a classifier cannot start from one");
  const auto data = std::make_shared<const ClassifierData>(
      read_classifier_data(input, initial, options, context));
  return [=](const Options& chosen, const Validator& validate, const Context& run) {
    return train_classifier(*data, chosen, validate, run);
  };
}

}  // namespace wordkiln
