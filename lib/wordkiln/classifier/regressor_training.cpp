#include "wordkiln/classifier/regressor_training.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/classifier/folds.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/regressor_fit.h"
#include "wordkiln/classifier/wave_progress.h"
#include "wordkiln/train/resume.h"

namespace wordkiln {
namespace {

// Weights start at zero, so the rate is what regularises them. One trial trains at all of these.
constexpr double kRates[] = {0.001, 0.003, 0.007, 0.015, 0.03, 0.05, 0.07, 0.1,
                             0.14,  0.2,   0.3,   0.45,  0.7,  1.2,  2.5,  8};
constexpr double kUsualRate = 0.1;
// Epochs are as many as visit this many features, within bounds.
constexpr double kEnoughFeatureVisits = 2.5e7;
constexpr double kFewestEpochs = 3;
constexpr double kMostEpochs = 40;
constexpr double kUsualDropout = 0.25;

struct Choice {
  Options options;
  ScoreCurve curve;
  double error = INFINITY;  // on held-out records: the mean square, in standard units
};

// An initial model's weights are in its units.
ScoreCurve face_value(const ClassifierData& data, std::span<const float> weights) {
  if (data.initial) return ScoreCurve(*data.initial);
  const Examples& examples = *data.examples;
  const auto mean_of = [&](const auto& term) {
    double sum = 0;
    for (size_t i = 0; i < examples.size(); ++i) sum += weights[i] * term(examples[i].value(0));
    return sum / static_cast<double>(examples.size());
  };
  const double mean = mean_of([](double value) { return value; });
  const double variance = mean_of([=](double value) { return (value - mean) * (value - mean); });
  return {data.score_origin + mean, std::max(std::sqrt(variance), 1e-30)};
}

// Errors count by their square, so one stray score can outweigh all the others.
void warn_of_stray_score(const ClassifierData& data, const Context& context) {
  constexpr size_t kFewestToJudge = 30;
  constexpr double kMostShareOfVariance = 0.5;
  const Examples& examples = *data.examples;
  double mean = 0;
  for (size_t i = 0; i < examples.size(); ++i)
    mean += examples[i].value(0) / static_cast<double>(examples.size());
  double squares = 0;
  float furthest = examples[0].value(0);
  for (size_t i = 0; i < examples.size(); ++i) {
    const float score = examples[i].value(0);
    squares += std::pow(score - mean, 2);
    if (std::abs(score - mean) > std::abs(furthest - mean)) furthest = score;
  }
  if (examples.size() < kFewestToJudge ||
      std::pow(furthest - mean, 2) <= kMostShareOfVariance * squares)
    return;
  context.warn(
      fmt::format("the score {:g} is so far from the others that it outweighs them all; check it",
                  data.score_origin + furthest));
}

Options with_training_chosen(Options options, const ClassifierData& data) {
  const double epoch = data.features_per_example * static_cast<double>(data.examples->size());
  if (options.epochs == kAuto) {
    options.epochs =
        static_cast<size_t>(std::clamp(kEnoughFeatureVisits / epoch, kFewestEpochs, kMostEpochs));
  }
  if (options.dropout == kAutoReal) options.dropout = data.has_few_features() ? 0 : kUsualDropout;
  return options;
}

size_t trial_epochs(const Options& options) {
  return std::min(options.epochs, static_cast<size_t>(kMostEpochs));
}

class RateTrials {
 public:
  RateTrials(const ClassifierData& data, std::span<const float> weights, const TrialSplits& folds,
             const ScoreCurve& curve)
      : data_(data), weights_(weights), folds_(folds), curve_(curve) {}

  // The best of `kRates` for these options, or else just their own rate.
  Choice run(const Options& options, const Context& context, std::atomic<uint64_t>& done,
             uint64_t total) const {
    std::vector<double> rates(std::begin(kRates), std::end(kRates));
    Options trial = options;
    trial.output.clear();  // so that it keeps no checkpoint
    trial.deterministic = false;
    trial.epochs = trial_epochs(options);
    std::vector<float> multiples{1};
    if (options.lr == kAutoReal) {
      trial.lr = kUsualRate;
      multiples.assign(rates.begin(), rates.end());
      for (float& multiple : multiples) multiple /= static_cast<float>(kUsualRate);
    } else {
      rates = {options.lr};
    }

    std::vector<std::vector<ScoreCurve::Point>> points(rates.size());
    for (const Split& split : folds_.splits) {
      WaveProgress progress(context, done, total);
      Context alone = context.local(progress);
      alone.threads = 1;
      add_points(fit_regressor(data_, visits_to(split.trained, weights_), trial, curve_, multiples,
                               {}, alone),
                 split.held_out, points);
    }
    Choice best{options, curve_};
    for (size_t k = 0; k < rates.size(); ++k) {
      ScoreCurve curve = curve_;
      const double error = curve.fit(std::move(points[k]));
      if (k > 0 && !(error < best.error)) continue;
      best = {options, curve, error};
      best.options.lr = rates[k];
    }
    return best;
  }

 private:
  void add_points(const Model& model, std::span<const uint32_t> ids,
                  std::vector<std::vector<ScoreCurve::Point>>& points) const {
    const MatrixView<const float> table = model.tensor(kInputTable).matrix<float>();
    Featurizer featurizer(*data_.space, model.options.pretrained_weight);
    IdGroups vector;
    std::vector<float> sums;
    for (const uint32_t id : ids) {
      const Example example = (*data_.examples)[id];
      vector.clear();
      featurizer.weigh(example.terms, vector);
      sums.assign(table.cols, 0);
      for (size_t e = 0; e < vector.ids.size(); ++e) {
        for (size_t k = 0; k < sums.size(); ++k)
          sums[k] += vector.values[e] * table[vector.ids[e]][k];
      }
      for (size_t k = 0; k < sums.size(); ++k)
        points[k].push_back(
            {sums[k], standard_score(data_, curve_, example), std::max(weights_[id], 1e-30F)});
    }
  }

  const ClassifierData& data_;
  std::span<const float> weights_;
  const TrialSplits& folds_;
  const ScoreCurve& curve_;
};

std::string describe(const Choice& choice) {
  const Options& options = choice.options;
  std::string text =
      fmt::format("feature_weights {}{}, lr {}, epochs {}", name_of(options.feature_weights),
                  describe_pretrained_weight(options), options.lr, options.epochs);
  if (std::isinf(choice.error)) return text;
  return fmt::format("{}: rmse is {:.4g} on held-out records", text,
                     std::sqrt(choice.error) * choice.curve.deviation());
}

// Each trial has one thread, so the choice does not depend on how many there are.
Choice choose_by_trials(const ClassifierData& data, Options options, std::span<const float> weights,
                        const Context& context) {
  const ScoreCurve curve = face_value(data, weights);
  const TrialSplits folds(*data.examples, data.features_per_example, options.seed);
  const bool is_open = options.feature_weights == FeatureWeights::automatic;
  const bool weight_is_open = data.leaves_weight_open(options);
  if (weight_is_open) options.pretrained_weight = kUsualPretrainedWeight;
  if (!folds.have_enough_data()) {
    if (is_open) options.feature_weights = FeatureWeights::idf;
    if (options.lr == kAutoReal) options.lr = kUsualRate;
    return {options, curve};
  }
  std::vector<Choice> choices(is_open ? 2 : 1, {options, curve});
  if (is_open) {
    choices[0].options.feature_weights = FeatureWeights::naive_bayes;
    choices[1].options.feature_weights = FeatureWeights::idf;
  }
  const RateTrials trials(data, weights, folds, curve);
  const auto best_of = [&](std::vector<Choice> wave) {
    std::atomic<uint64_t> done = 0;
    const uint64_t total = wave.size() * folds.trained * trial_epochs(options);
    parallel_for(wave.size(), context.thread_count(), [&](size_t index, size_t /*thread*/) {
      wave[index] = trials.run(wave[index].options, context, done, total);
    });
    return *std::min_element(wave.begin(), wave.end(),
                             [](const Choice& a, const Choice& b) { return a.error < b.error; });
  };
  Choice best = best_of(std::move(choices));
  if (!weight_is_open) return best;
  options.feature_weights = best.options.feature_weights;
  search_pretrained_weights([&](std::span<const double> tried) {
    std::vector<Choice> wave(tried.size(), {options, curve});
    for (size_t k = 0; k < wave.size(); ++k) wave[k].options.pretrained_weight = tried[k];
    if (const Choice rival = best_of(std::move(wave)); rival.error < best.error) best = rival;
    return best.options.pretrained_weight;
  });
  return best;
}

Choice choose(const ClassifierData& data, Options options, std::span<const float> weights,
              const Context& context) {
  const std::optional<Model> checkpoint = find_checkpoint(options);
  if (!checkpoint)
    return choose_by_trials(data, with_training_chosen(options, data), weights, context);
  const Options& then = checkpoint->options;
  options.feature_weights = then.feature_weights;
  options.epochs = then.epochs;
  options.lr = then.lr;
  options.dropout = then.dropout;
  options.pretrained_weight = then.pretrained_weight;
  return {options, ScoreCurve(*checkpoint)};
}

// Training pads each weight to a cache line.
void pack_column(Model& model) {
  const MatrixView<const float> table = model.tensor(kInputTable).matrix<float>();
  const auto column = std::make_shared<std::vector<float>>(table.rows);
  for (size_t id = 0; id < table.rows; ++id) (*column)[id] = table[id][0];
  model.tensors[kInputTable] = Tensor::of<float>({column->data(), column->size(), 1}, column);
}

Model train_regressor(const ClassifierData& data, const Options& given, const Validator& validate,
                      const Context& context) {
  const std::vector<float> weights = example_weights(*data.examples, 0, ClassWeight::none);
  const Choice choice = choose(data, data.resolve(given), weights, context);
  context.note("chose " + describe(choice));
  std::vector<uint32_t> all(data.examples->size());
  std::iota(all.begin(), all.end(), 0);
  Model model = fit_regressor(data, visits_to(all, weights), choice.options, choice.curve, {1},
                              validate, context);
  pack_column(model);
  model.metadata["features"] = std::to_string(data.space->size());
  return model;
}

}  // namespace

Trainer prepare_regressor(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context) {
  if (has_trained_weights(initial) && initial->options.loss != LossKind::squared_error)
    throw UsageError("$init: a regressor can start only from another regressor");
  const auto data = std::make_shared<const ClassifierData>(
      read_classifier_data(input, initial, options, context));
  warn_of_stray_score(*data, context);
  return [=](const Options& chosen, const Validator& validate, const Context& run) {
    return train_regressor(*data, chosen, validate, run);
  };
}

}  // namespace wordkiln
