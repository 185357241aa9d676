#include "wordkiln/tasks/classifier.h"

#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/model/classifier_weights.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/tasks/classifier_recipes.h"
#include "wordkiln/tasks/classifier_run.h"
#include "wordkiln/tasks/classifier_trials.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

// A trial on part of this many records would be a poor guide to the final model's confidence. That
// model is calibrated itself, on a few records which it can spare.
constexpr size_t kManyRecords = 100'000;
constexpr size_t kCalibrationRecords = 2'000;

Choice choose(const ClassifierData& data, const Options& options, std::span<const float> weights,
              bool must_calibrate, Progress& progress) {
  const std::optional<Model> checkpoint = find_checkpoint(options);
  if (!checkpoint) return choose_by_trials(data, options, weights, must_calibrate, progress);
  Options resumed = options;
  const Options& then = checkpoint->options;
  resumed.loss = then.loss;
  resumed.head = then.head;
  resumed.binary_loss = then.binary_loss;
  resumed.dim = then.dim;
  resumed.epochs = then.epochs;
  resumed.lr = then.lr;
  resumed.dropout = then.dropout;
  return {resumed, Calibration(*checkpoint)};
}

Split final_split(const Examples& examples, uint64_t seed) {
  if (examples.size() >= kManyRecords) {
    return split_examples(examples, examples.size() / kCalibrationRecords, 0, examples.size(),
                          seed);
  }
  Split all{std::vector<uint32_t>(examples.size())};
  std::iota(all.trained.begin(), all.trained.end(), 0);
  return all;
}

Model train_classifier(const ClassifierData& data, const Options& given, Validator validate,
                       Progress& progress) {
  const Options options = data.settle(given);
  const std::vector<float> weights =
      example_weights(*data.examples, data.labels(), options.class_weight);
  const Split split = final_split(*data.examples, options.seed);
  Choice choice = choose(data, options, weights, split.held_out.empty(), progress);
  progress.note(fmt::format(
      "chose {}{}", describe_recipe(choice.options),
      choice.precision
          ? fmt::format(": precision at 1 is {:.1f}% on held-out records", 100 * *choice.precision)
          : ""));

  Model model = run_classifier(data, visits_to(split.trained, weights), choice.options,
                               choice.calibration, std::move(validate), progress);
  if (!split.held_out.empty()) {
    HeldOutScores scores;
    score_held_out(model, data, split.held_out, weights, scores);
    choice.calibration.fit(scores);
    choice.calibration.store(model);
    progress.note(fmt::format("calibrated on {} records that training left out", scores.size()));
  }
  pack_weights(model);
  model.facts["head"] = name_of(model.options.head);
  model.facts["features"] = std::to_string(model.tensor(kFeatureScales).shape.front() - 1);
  return model;
}

}  // namespace

Options classifier_defaults() {
  Options options;
  options.loss = LossKind::automatic;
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

Trainer prepare_classifier(const Options& options, Progress& progress) {
  check_classifier_options(options);
  const Validator first_validator = make_validator(options, progress);
  const auto data = std::make_shared<const ClassifierData>(read_classifier_data(options, progress));
  return [=, first_valid = options.valid](const Options& run, Progress& run_progress) {
    Validator validate =
        run.valid == first_valid ? first_validator : make_validator(run, run_progress);
    return train_classifier(*data, run, std::move(validate), run_progress);
  };
}

}  // namespace wordkiln
