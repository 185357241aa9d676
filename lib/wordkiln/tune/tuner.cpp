#include "wordkiln/tune/tuner.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/options/config.h"
#include "wordkiln/tune/holdout.h"
#include "wordkiln/tune/objective.h"
#include "wordkiln/tune/search_space.h"
#include "wordkiln/tune/trial_runner.h"

namespace wordkiln {
namespace {

constexpr size_t kProbeDivisor = 4;     // a probe has this fraction of a trial's epochs
constexpr size_t kProbesToJudge = 3;    // before any is dropped
constexpr double kTrialShare = 0.25;    // of the whole time, unless the best trial took longer
constexpr double kRetrainFactor = 1.4;  // training on all the input, against a trial
constexpr double kOvertime = 1.06;      // allowed to that last training

bool trains_vectors(const Options& options) {
  return options.model == ModelKind::skipgram || options.model == ModelKind::cbow;
}

// A rough measure of a run's length, to tell which of two is the longer.
double work_of(const Options& options) {
  constexpr size_t kUsualEpochs = 20;
  constexpr size_t kUsualDim = 100;
  return static_cast<double>(options.epochs == kAuto ? kUsualEpochs : options.epochs) *
         static_cast<double>(options.dim == kAuto ? kUsualDim : options.dim) *
         static_cast<double>(options.window) * static_cast<double>(options.negatives + 1);
}

std::string describe_changes(const Options& from, const Options& to) {
  std::string text;
  for (const auto& change : differences(from, to)) {
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", change.key, change.second);
  }
  return text.empty() ? "as given" : text;
}

class Tuner {
 public:
  Tuner(const Options& start, const TuneSettings& settings, Progress& progress)
      : start_(start),
        budget_(settings.seconds),
        progress_(progress),
        runner_(progress),
        space_(start, settings.fixed),
        holdout_(start.valid.empty() ? std::make_optional<Holdout>(start, progress) : std::nullopt),
        objective_(load_test_files(settings), settings.metric) {}

  Model run() {
    runner_.prepare(for_trial(start_));
    progress_.protect_work();

    try_first_options();
    if (holdout_) first_best_ = best_;
    for (bool improved = false; allowance() > budget_ / 100 && !progress_.stop_requested();) {
      const auto options = space_.propose(best_->model.options, improved);
      if (!options) break;
      improved = run_trial(*options, allowance());
    }
    progress_.note(fmt::format("best of {} trials: {}", trials_, describe(*best_)));
    if (!holdout_) return best_->model;
    if (won_by_chance()) {
      best_ = first_best_;
      progress_.note("that lead is within chance, so this earlier one stays: " + describe(*best_));
    }
    return retrained(*best_);
  }

 private:
  struct Trial {
    Options asked;  // which may leave choices to the task
    Model model;
    double score;
    double seconds;
  };

  std::string describe(const Trial& trial) const {
    return fmt::format("{} {:.5g} with {}", objective_.name(), trial.score,
                       describe_changes(start_, trial.model.options));
  }

  // The best of many trials leads by about one standard error even if all are equally good.
  bool won_by_chance() const {
    return best_ != first_best_ && std::abs(best_->score - first_best_->score) <
                                       objective_.chance_error(first_best_->score);
  }

  std::vector<TestFile> load_test_files(const TuneSettings& settings) const {
    EvalOptions options{.reading = start_.reading, .threads = start_.threads, .k = settings.k};
    options.text_is_sequences = true;
    if (const size_t at = settings.metric.rfind("_at_"); !options.k && at != std::string::npos) {
      options.k = parse_number<size_t>(std::string_view(settings.metric).substr(at + 4));
    }
    if (holdout_) {
      options.reading = holdout_->reading();
      if (trains_vectors(start_)) options.task = "next-item";
      return {load_test_file(holdout_->held_path(), start_.model, options, progress_)};
    }
    std::vector<TestFile> files;
    for (const auto& path : expand_inputs(start_.valid)) {
      files.push_back(load_test_file(path, start_.model, options, progress_));
    }
    return files;
  }

  Options for_trial(Options options) const {
    options.output.clear();
    if (options.model != ModelKind::lm) options.valid.clear();  // no other kind stops early
    return holdout_ ? holdout_->without_held(options) : options;
  }

  // Its options, none of them `auto` by now, then train it again.
  Model with_users_files(Model model) const {
    model.options.input = start_.input;
    model.options.output = start_.output;
    model.options.valid = start_.valid;
    model.options.reading = start_.reading;
    model.options.threads = start_.threads;
    return model;
  }

  // The seconds that the next trial may take, so that the winner can still be trained again.
  double allowance() const {
    double left = budget_ - runner_.seconds();
    if (holdout_) {
      const double winner = std::max(best_->seconds, won_by_chance() ? first_best_->seconds : 0);
      left -= runner_.reading_seconds();
      left = std::min(left - kRetrainFactor * winner, left / (1 + kRetrainFactor));
    }
    return std::min(left, std::max(kTrialShare * budget_, 2 * best_->seconds));
  }

  // The user's options, then the defaults, which are hard to reach by small steps from a bad start.
  void try_first_options() {
    const Options defaults = space_.with_defaults(start_);
    const auto left = [&] { return budget_ - runner_.seconds(); };
    space_.mark_tried(start_);
    run_trial(start_, work_of(start_) > work_of(defaults) ? kTrialShare * budget_ : left());
    if (space_.mark_tried(defaults) && !progress_.stop_requested()) {
      run_trial(defaults, best_ && holdout_ ? left() / (1 + kRetrainFactor) : left());
    }
    if (best_) return;
    if (progress_.stop_requested()) throw Interrupted("stopped before any trial had ended");
    if (!failure_.empty()) throw Error("no trial succeeded: {}", failure_);
    throw Error("no trial ended within {}s, so there is no best model; give a longer $time",
                budget_);
  }

  // Returns whether it is the new best.
  bool run_trial(const Options& options, double allowed_seconds) {
    const double start = runner_.seconds();
    title_ = fmt::format("trial {}", ++trials_);
    std::string outcome;
    const bool improved = [&] {
      try {
        return attempt(options, std::min(start + allowed_seconds, budget_), outcome);
      } catch (const Error& error) {
        if (!best_ && dynamic_cast<const UsageError*>(&error) != nullptr) throw;
        failure_ = error.marked();
        outcome = "failed: " + failure_;
        return false;
      }
    }();
    progress_.note(fmt::format("{}: {} ({:.1f}s; {})", title_, outcome, runner_.seconds() - start,
                               describe_changes(start_, options)));
    return improved;
  }

  bool attempt(const Options& options, double deadline, std::string& outcome) {
    if (probes_poorly(options, deadline)) {
      outcome = "dropped after a poor start";
      return false;
    }
    const double start = runner_.seconds();
    auto model = runner_.train(for_trial(options), deadline, title_);
    if (!model) {
      outcome = progress_.stop_requested() ? "stopped" : "dropped, out of time";
      return false;
    }
    const double seconds = runner_.seconds() - start;
    const double score = objective_.score(*model);
    const bool improved = !best_ || objective_.is_better(score, best_->score);
    outcome = fmt::format("{} {:.5g}{}", objective_.name(), score, improved ? ", the best" : "");
    if (!improved) return false;
    best_ = std::make_shared<const Trial>(
        Trial{options, with_users_files(std::move(*model)), score, seconds});
    return true;
  }

  // Trains for a part of the epochs, and tells whether most earlier probes scored better.
  bool probes_poorly(Options options, double deadline) {
    if (trials_ <= 2 || options.epochs < kProbeDivisor) return false;
    options.epochs /= kProbeDivisor;
    const auto model = runner_.train(for_trial(options), deadline, title_);
    if (!model) return false;
    const double score = objective_.score(*model);
    const size_t better = std::count_if(probes_.begin(), probes_.end(), [&](double other) {
      return objective_.is_better(other, score);
    });
    const bool poor = probes_.size() >= kProbesToJudge && 2 * better > probes_.size();
    probes_.push_back(score);
    return poor;
  }

  // On all the input, where the task makes its own choices again, as `train` would.
  Model retrained(const Trial& winner) {
    Options options = holdout_->with_held(winner.asked);
    options.output.clear();
    try {
      if (auto model = runner_.train(options, kOvertime * budget_, "the best, on all the input")) {
        return with_users_files(std::move(*model));
      }
    } catch (const Error& error) {
      progress_.warn(error.marked());
    }
    progress_.warn(
        "the saved model has not seen the held-out records; `train` with the saved config uses "
        "all");
    return winner.model;
  }

  const Options& start_;
  const double budget_;
  Progress& progress_;
  TrialRunner runner_;
  SearchSpace space_;
  std::optional<Holdout> holdout_;
  Objective objective_;

  size_t trials_ = 0;
  std::string title_;
  std::string failure_;
  std::vector<double> probes_;
  std::shared_ptr<const Trial> best_;
  std::shared_ptr<const Trial> first_best_;  // of the user's options and the defaults
};

}  // namespace

Model tune(const Options& start, const TuneSettings& settings, Progress& progress) {
  if (start.resume) {
    throw UsageError("resume: a search keeps no checkpoint to go on from; remove it");
  }
  if (start.model == ModelKind::lm && !total_size(expand_inputs(start.valid))) {
    throw UsageError("valid: a search reads it more than once; give a file, not a pipe");
  }
  return Tuner(start, settings, progress).run();
}

}  // namespace wordkiln
