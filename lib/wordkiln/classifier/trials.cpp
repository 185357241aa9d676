#include "wordkiln/classifier/trials.h"

#include <algorithm>
#include <atomic>
#include <exception>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/random.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/classifier/fit.h"
#include "wordkiln/classifier/hyperparameters.h"
#include "wordkiln/classifier/label_scorer.h"

namespace wordkiln {
namespace {

constexpr size_t kFolds = 5;
constexpr size_t kMostTrialExamples = 50'000;
constexpr size_t kMostHeldOut = 5'000;
// Small data gets more folds, until this many records have been held out.
constexpr size_t kEnoughHeldOut = 1'500;
constexpr size_t kFewestHeldOut = 30;
// Long records get fewer folds: together they train on at most this many features an epoch. If that
// leaves too few records held out to tell the candidates apart, none is tried.
constexpr double kMostFoldFeatures = 5e6;
constexpr size_t kFewestToCompare = 100;
// Of a record's wrong labels, the likeliest this many are kept, and a sample of as many others.
constexpr size_t kScoresKept = 12;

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
  // The share of wrong first labels plus the Brier score, which is less noisy.
  double cost = INFINITY;
  std::exception_ptr failure;
};

void judge(const HeldOutScores& held_out, Trial& trial) {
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
    if (entries[std::max_element(chances.begin(), chances.end()) - chances.begin()].is_true)
      right += weight;
    trial.calibration.to_probabilities(chances);
    for (size_t k = 0; k < entries.size(); ++k) {
      const double error = chances[k] - (entries[k].is_true ? 1.0 : 0.0);
      squares += weight * entries[k].labels * error * error;
    }
  }
  trial.precision = right / total;
  trial.cost = 1 - trial.precision + squares / total;
}

void add_record(const Example& example, const LabelScores& all, bool exclusive, Random& random,
                HeldOutScores& scores) {
  std::vector<float> wrong;
  std::vector<float> right;
  for (size_t k = 0; k < all.labels.size(); ++k) {
    const bool is_true =
        std::binary_search(example.labels.begin(), example.labels.end(), all.labels[k]);
    (is_true ? right : wrong).push_back(all.values[k]);
  }
  // In a softmax, a true label that a tree's search missed counts as its worst find.
  if (exclusive)
    right.resize(example.labels.size(), *std::min_element(all.values.begin(), all.values.end()));

  const size_t best = wrong.size() <= 2 * kScoresKept ? wrong.size() : kScoresKept;
  std::partial_sort(wrong.begin(), wrong.begin() + static_cast<ptrdiff_t>(best), wrong.end(),
                    std::greater());
  for (size_t k = 0; k < best; ++k) scores.entries.push_back({wrong[k], false});
  const size_t rest = wrong.size() - best;
  for (size_t k = 0; rest > 0 && k < kScoresKept; ++k) {
    scores.entries.push_back(
        {wrong[best + random.below(rest)], false, static_cast<float>(rest) / kScoresKept});
  }
  for (const float score : right) scores.entries.push_back({score, true});
  scores.offsets.push_back(scores.entries.size());
}

// Shows the runs of a wave of trials as one stage.
class WaveProgress final : public Progress {
 public:
  WaveProgress(const Context& outer, std::atomic<uint64_t>& done, uint64_t total)
      : outer_(outer), done_(done), total_(total) {}

  void update(const Status& status) override {
    if (status.done < seen_) return;
    const uint64_t done = done_ += status.done - std::exchange(seen_, status.done);
    outer_.update({"trials", std::min(static_cast<double>(done) / static_cast<double>(total_), 1.0),
                   done, "records"});
  }
  bool stop_requested() const override { return outer_.stop_requested(); }

 private:
  const Context& outer_;
  std::atomic<uint64_t>& done_;
  uint64_t total_;
  uint64_t seen_ = 0;
};

class Trials {
 public:
  Trials(const ClassifierData& data, const Options& options, std::span<const float> weights,
         const Context& context)
      : data_(data), weights_(weights), context_(context), threads_(context.thread_count()) {
    const size_t stride =
        std::max(kFolds, std::min(data.examples->size(), kMostTrialExamples) / kMostHeldOut);
    while (splits_.size() < kFolds && held_out_ < kEnoughHeldOut) {
      splits_.push_back(
          split_examples(*data.examples, stride, splits_.size(), kMostTrialExamples, options.seed));
      held_out_ += splits_.back().held_out.size();
      trained_ += splits_.back().trained.size();
      const auto with_next = static_cast<double>(trained_ + splits_.back().trained.size());
      is_costly_ = with_next * data.features_per_example > kMostFoldFeatures;
      if (is_costly_ && held_out_ >= kFewestHeldOut) break;
    }
  }

  bool have_enough_data() const { return held_out_ >= kFewestHeldOut; }
  bool are_worth_their_cost() const { return !is_costly_ || held_out_ >= kFewestToCompare; }

  Trial best_of(const std::vector<Options>& candidates, bool epochs_are_free) {
    run(candidates);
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
      if (trial.options.loss != next.loss || trial.options.head != next.head) continue;
      fewest = std::min(fewest, trial.options.epochs);
      most = std::max(most, trial.options.epochs);
    }
    const auto epochs = static_cast<double>(next.epochs);
    const bool more = next.epochs == most;
    if (best().failure || (!more && next.epochs != fewest)) return std::nullopt;
    next.epochs = static_cast<size_t>(more ? epochs * kEpochFactor : epochs / kEpochFactor);
    const double cost = cost_of_visit(next, data_) * static_cast<double>(trained_ * next.epochs);
    if (next.epochs == 0 || next.epochs > kMostTrialEpochs || cost > kCheapTrial)
      return std::nullopt;
    return next;
  }

  size_t side_by_side(const std::vector<Options>& wave) const {
    size_t width = 1;
    for (const Options& options : wave)
      width = std::max(width, options.dim == kAuto ? data_.labels() : options.dim);
    const size_t weights = (data_.space->size() + 1) * Matrix<float>::stride_for(width);
    return std::clamp<size_t>(kTrialWeights / weights, 1, threads_);
  }

  void run(const std::vector<Options>& wave) {
    uint64_t visits = 0;
    for (const Options& options : wave)
      visits += trained_ * std::min(options.epochs, kMostTrialEpochs);
    std::atomic<uint64_t> done = 0;
    const size_t first = trials_.size();
    for (const Options& options : wave)
      trials_.push_back({options, Calibration(options, data_.single_label)});
    parallel_for(wave.size(), side_by_side(wave), [&](size_t index, size_t /*thread*/) {
      Trial& trial = trials_[first + index];
      try {
        HeldOutScores scores;
        for (const Split& split : splits_) {
          WaveProgress wave_progress(context_, done, visits);
          Context alone = context_.local(wave_progress);
          alone.threads = 1;
          score_held_out(train(trial, split, alone), data_, split.held_out, weights_, scores,
                         alone);
        }
        judge(scores, trial);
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
  std::vector<Split> splits_;
  size_t held_out_ = 0;  // over all splits
  size_t trained_ = 0;
  bool is_costly_ = false;
  std::vector<Trial> trials_;
};

}  // namespace

Split split_examples(const Examples& examples, size_t stride, size_t fold, size_t most_examples,
                     uint64_t seed) {
  std::vector<uint32_t> ids(examples.size());
  std::iota(ids.begin(), ids.end(), 0);
  Random(seed).shuffle(ids);
  ids.resize(std::min(ids.size(), most_examples));
  std::vector<std::pair<uint32_t, uint32_t>> order(ids.size());  // rarest label, place in `ids`
  for (uint32_t i = 0; i < ids.size(); ++i) order[i] = {examples[ids[i]].labels.back(), i};
  std::sort(order.begin(), order.end());

  Split split;
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t label = order[i].first;
    const bool has_company = (i > 0 && order[i - 1].first == label) ||
                             (i + 1 < order.size() && order[i + 1].first == label);
    (i % stride == fold && has_company ? split.held_out : split.trained)
        .push_back(ids[order[i].second]);
  }
  return split;
}

void score_held_out(const Model& model, const ClassifierData& data, std::span<const uint32_t> ids,
                    std::span<const float> weights, HeldOutScores& scores, const Context& context) {
  const std::unique_ptr<LabelScorer> scorer = make_label_scorer(model);
  Featurizer featurizer(*data.space);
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
  if (!trials.have_enough_data()) return untried(options_for_few_records(options, data));
  if (!trials.are_worth_their_cost()) {
    // A softmax's scores need calibration least.
    const auto softmax = std::find_if(candidates.begin(), candidates.end(), [](const Options& one) {
      return one.loss == LossKind::softmax;
    });
    return untried(softmax != candidates.end() ? *softmax : candidates.front());
  }
  // What suits a part of the data says little about the epochs for much more of it.
  const bool epochs_are_free =
      options.epochs == kAuto && data.examples->size() <= 2 * kMostTrialExamples;
  const Trial best = trials.best_of(candidates, epochs_are_free);
  return {best.options, best.calibration, best.precision};
}

}  // namespace wordkiln
