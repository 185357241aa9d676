#include "wordkiln/classifier/trials.h"

#include <algorithm>
#include <atomic>
#include <exception>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/classifier/fit.h"
#include "wordkiln/classifier/hyperparameters.h"
#include "wordkiln/classifier/label_scorer.h"
#include "wordkiln/classifier/pretrained.h"
#include "wordkiln/classifier/wave_progress.h"

namespace wordkiln {
namespace {

// If long records leave fewer than this held out, no candidate is tried.
constexpr size_t kFewestToCompare = 100;
// Of a record's wrong labels, the likeliest this many are kept, and a sample of as many others.
constexpr size_t kScoresKept = 12;

constexpr size_t kEpochsForFewRecords = 50;
constexpr size_t kEpochsForHugeRecords = 8;
constexpr size_t kMostTrialEpochs = 50;
// More or fewer epochs are tried while they help, and while a trial takes about a second.
constexpr double kEpochFactor = 2.5;
constexpr double kCheapTrial = 3e9;
// Tables side by side may take this many weights.
constexpr size_t kTrialWeights = 72'000'000;

struct Trial {
  Options options;
  Calibration calibration;
  double precision = 0;
  // The share of wrong first labels plus the Brier score, which is less noisy. With shares it is
  // the latter alone.
  double cost = INFINITY;
  std::exception_ptr failure;
};

void judge(const HeldOutScores& held_out, Targets targets, Trial& trial) {
  trial.calibration.fit(held_out);
  double total = 0;
  double right = 0;
  double squares = 0;
  std::vector<float> chances;
  for (size_t record = 0; record < held_out.size(); ++record) {
    const auto entries = held_out[record];
    const double weight = held_out.weights[record];
    chances.clear();
    for (const HeldOutScores::Entry& entry : entries) chances.push_back(entry.score);
    total += weight;
    right +=
        weight * entries[std::max_element(chances.begin(), chances.end()) - chances.begin()].truth;
    trial.calibration.to_probabilities(chances);
    for (size_t k = 0; k < entries.size(); ++k) {
      const double error = chances[k] - entries[k].truth;
      squares += weight * entries[k].labels * error * error;
    }
  }
  trial.precision = right / total;
  trial.cost = (targets == Targets::shares ? 0 : 1 - trial.precision) + squares / total;
}

void add_record(const Example& example, const LabelScores& all, bool exclusive, Random& random,
                HeldOutScores& scores) {
  std::vector<float> wrong;
  std::vector<HeldOutScores::Entry> right;
  std::vector<bool> found(example.labels.size());
  for (size_t k = 0; k < all.labels.size(); ++k) {
    const auto at = std::lower_bound(example.labels.begin(), example.labels.end(), all.labels[k]);
    if (at == example.labels.end() || *at != all.labels[k]) {
      wrong.push_back(all.values[k]);
      continue;
    }
    right.push_back({all.values[k], example.value(at - example.labels.begin())});
    found[at - example.labels.begin()] = true;
  }
  const size_t best = wrong.size() <= 2 * kScoresKept ? wrong.size() : kScoresKept;
  std::partial_sort(wrong.begin(), wrong.begin() + static_cast<ptrdiff_t>(best), wrong.end(),
                    std::greater());
  // In a softmax, a true label that a tree's search missed counts as a middling find. As the worst,
  // it would make every answer too unsure.
  for (size_t k = 0; exclusive && best > 0 && k < found.size(); ++k) {
    if (!found[k]) right.push_back({wrong[best - 1], example.value(k)});
  }
  for (size_t k = 0; k < best; ++k) scores.entries.push_back({wrong[k], 0});
  const size_t rest = wrong.size() - best;
  for (size_t k = 0; rest > 0 && k < kScoresKept; ++k) {
    scores.entries.push_back(
        {wrong[best + random.below(rest)], 0, static_cast<float>(rest) / kScoresKept});
  }
  scores.entries.insert(scores.entries.end(), right.begin(), right.end());
  scores.offsets.push_back(scores.entries.size());
}

class Trials {
 public:
  Trials(const ClassifierData& data, const Options& options, std::span<const float> weights,
         const Context& context)
      : data_(data),
        weights_(weights),
        context_(context),
        threads_(context.thread_count()),
        folds_(*data.examples, data.features_per_example, options.seed) {}

  bool have_enough_data() const { return folds_.have_enough_data(); }
  bool are_worth_their_cost() const {
    return !folds_.is_costly || folds_.held_out >= kFewestToCompare;
  }

  Trial best_of(const std::vector<Options>& candidates, const Options& asked,
                bool epochs_are_free) {
    run(candidates);
    const auto has_naive_bayes = [](const Options& options) {
      return options.feature_weights == FeatureWeights::naive_bayes;
    };
    if (const auto next = with_naive_bayes(best().options, asked, data_);
        next && std::ranges::none_of(candidates, has_naive_bayes)) {
      run({*next});
    }
    if (data_.leaves_weight_open(asked)) {
      search_pretrained_weights([&](std::span<const double> weights) {
        std::vector<Options> wave(weights.size(), best().options);
        for (size_t k = 0; k < wave.size(); ++k) wave[k].pretrained_weight = weights[k];
        run(wave);
        return best().options.pretrained_weight;
      });
    }
    while (epochs_are_free) {
      const std::optional<Options> next = next_epochs();
      if (!next) break;
      run({*next});
    }
    if (best().failure) std::rethrow_exception(best().failure);
    return best();
  }

 private:
  const Trial& best() const {
    return *std::min_element(trials_.begin(), trials_.end(),
                             [](const Trial& a, const Trial& b) { return a.cost < b.cost; });
  }

  // A step beyond the epochs tried so far, if the best trial is at the edge of them.
  std::optional<Options> next_epochs() const {
    Options next = best().options;
    size_t fewest = next.epochs;
    size_t most = next.epochs;
    for (const Trial& trial : trials_) {
      if (trial.options.loss != next.loss || trial.options.head != next.head ||
          trial.options.feature_weights != next.feature_weights)
        continue;
      fewest = std::min(fewest, trial.options.epochs);
      most = std::max(most, trial.options.epochs);
    }
    const auto epochs = static_cast<double>(next.epochs);
    const bool more = next.epochs == most;
    if (best().failure || (!more && next.epochs != fewest)) return std::nullopt;
    next.epochs = static_cast<size_t>(more ? epochs * kEpochFactor : epochs / kEpochFactor);
    const double cost =
        cost_of_visit(next, data_) * static_cast<double>(folds_.trained * next.epochs);
    if (next.epochs == 0 || next.epochs > kMostTrialEpochs || cost > kCheapTrial)
      return std::nullopt;
    return next;
  }

  void run(const std::vector<Options>& wave) {
    uint64_t visits = 0;
    for (const Options& options : wave)
      visits += folds_.trained * std::min(options.epochs, kMostTrialEpochs);
    std::atomic<uint64_t> done = 0;
    const size_t first = trials_.size();
    for (const Options& options : wave)
      trials_.push_back({options, Calibration(options, data_.single_label)});
    parallel_for(
        wave.size(), models_side_by_side(data_, wave, threads_),
        [&](size_t index, size_t /*thread*/) {
          Trial& trial = trials_[first + index];
          try {
            HeldOutScores scores;
            for (const Split& split : folds_.splits) {
              WaveProgress wave_progress(context_, done, visits);
              Context alone = context_.local(wave_progress);
              alone.threads = 1;
              score_held_out(train(trial, split, alone), data_, split.held_out, weights_, scores,
                             alone);
            }
            judge(scores, data_.examples->targets(), trial);
          } catch (const Interrupted&) {
            throw;
          } catch (const Error&) {  // a rate that the user set may suit one loss and not another
            trial.failure = std::current_exception();
          }
        });
    for (size_t i = first; trials_.size() > 1 && i < trials_.size(); ++i) {
      const Trial& trial = trials_[i];
      context_.note(
          fmt::format("tried {}: {}", describe_hyperparameters(trial.options),
                      trial.failure ? "failed" : fmt::format("{:.1f}%", 100 * trial.precision)));
    }
  }

  Model train(const Trial& trial, const Split& split, const Context& context) const {
    Options options = trial.options;
    options.output.clear();  // so that it keeps no checkpoint
    options.deterministic = false;
    options.epochs = std::min(options.epochs, kMostTrialEpochs);
    return fit_classifier(data_, visits_to(split.trained, weights_), options, trial.calibration, {},
                          context);
  }

  const ClassifierData& data_;
  std::span<const float> weights_;
  const Context& context_;
  size_t threads_;
  TrialSplits folds_;
  std::vector<Trial> trials_;
};

}  // namespace

size_t models_side_by_side(const ClassifierData& data, std::span<const Options> wave,
                           size_t threads) {
  size_t width = 1;
  for (const Options& options : wave)
    width = std::max(width, options.dim == kAuto ? data.labels() : options.dim);
  const size_t weights = (data.space->size() + 1) * Matrix<float>::stride_for(width);
  return std::clamp<size_t>(kTrialWeights / weights, 1, threads);
}

void score_held_out(const Model& model, const ClassifierData& data, std::span<const uint32_t> ids,
                    std::span<const float> weights, HeldOutScores& scores, const Context& context) {
  const std::unique_ptr<LabelScorer> scorer = make_label_scorer(model);
  Featurizer featurizer(*data.space, model.options.pretrained_weight);
  IdGroups vector;
  LabelScores all;
  Random random(model.options.seed);
  for (const uint32_t id : ids) {
    context.check_stop();
    const Example example = (*data.examples)[id];
    vector.clear();
    featurizer.weigh(example.terms, vector);
    scorer->score(vector, 1, all);
    add_record(example, all, has_exclusive_labels(model), random, scores);
    scores.weights.push_back(weights[id]);
  }
}

Choice choose_by_trials(const ClassifierData& data, const Options& options,
                        std::span<const float> weights, bool must_calibrate,
                        const Context& context) {
  const auto untried = [&](const Options& only) {
    return Choice{only, Calibration(only, data.single_label)};
  };
  const std::vector<Options> candidates = candidate_options(options, data);
  if (candidates.size() == 1 && !must_calibrate) return untried(candidates.front());
  Trials trials(data, options, weights, context);
  if (!trials.have_enough_data())
    return untried(options_without_trials(options, data, kEpochsForFewRecords));
  if (!trials.are_worth_their_cost())
    return untried(options_without_trials(options, data, kEpochsForHugeRecords));
  // What suits a part of the data says little about the epochs for much more of it.
  const bool epochs_are_free =
      options.epochs == kAuto && data.examples->size() <= 2 * TrialSplits::kMostExamples;
  const Trial best = trials.best_of(candidates, options, epochs_are_free);
  return {best.options, best.calibration, best.precision};
}

}  // namespace wordkiln
