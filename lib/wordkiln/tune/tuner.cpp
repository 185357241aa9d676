#include "wordkiln/tune/tuner.h"

#include <algorithm>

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
constexpr double kRetrainFactor = 1.2;  // training on all the input, against a trial
constexpr double kOvertime = 1.05;      // allowed to that last training

bool trains_vectors(const Options& options) {
  return options.model == ModelKind::skipgram || options.model == ModelKind::cbow;
}

// A rough measure of a run's length, to tell which of two is the longer.
double work_of(const Options& options) {
  constexpr size_t kUsualEpochs = 20;
  constexpr size_t kUsualDim = 100;
  return static_cast<double>(options.epochs == kAuto ? kUsualEpochs : options.epochs) *
         static_cast<double>(options.dim == kAuto ? kUsualDim : options.dim);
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

  Tuned run() {
    const double before = runner_.seconds();
    runner_.prepare(for_trial(start_));
    reading_seconds_ = runner_.seconds() - before;
    progress_.protect_work();

    try_first_options();
    for (bool improved = false; allowance() > budget_ / 100 && !progress_.stop_requested();) {
      const auto options = space_.propose(best_->options, improved);
      if (!options) break;
      improved = run_trial(*options, allowance());
    }
    progress_.note(fmt::format("best of {} trials: {} {:.5g} with {}", trials_, objective_.name(),
                               best_->score, describe_changes(start_, best_->options)));
    if (holdout_) retrain_on_everything();
    best_->model.options = best_->options;
    return {std::move(best_->model), best_->options};
  }

 private:
  struct Trial {
    Options options;
    Model model;
    double score;
    double seconds;
  };

  std::vector<TestFile> load_test_files(const TuneSettings& settings) const {
    EvalOptions options{.reading = start_.reading, .threads = start_.threads, .k = settings.k};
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
    if (trains_vectors(options)) options.valid.clear();  // scoring each epoch would change nothing
    return holdout_ ? holdout_->without_held(options) : options;
  }

  // The options that a trial ended with, none of them `auto`, and with the user's own files.
  Options chosen_by(const Model& model) const {
    Options options = model.options;
    options.input = start_.input;
    options.output = start_.output;
    options.valid = start_.valid;
    options.reading = start_.reading;
    return options;
  }

  // The seconds that the next trial may take, so that the winner can still be trained again.
  double allowance() const {
    double left = budget_ - runner_.seconds();
    if (holdout_) {
      left -= reading_seconds_;
      left = std::min(left - kRetrainFactor * best_->seconds, left / (1 + kRetrainFactor));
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
    throw Error("no trial ended within {}s, so there is no best model; give a longer --time",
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
        failure_ = error.what();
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
    if (improved) best_ = Trial{chosen_by(*model), std::move(*model), score, seconds};
    return improved;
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

  void retrain_on_everything() {
    Options options = holdout_->with_held(best_->options);
    options.output.clear();
    try {
      if (auto model = runner_.train(options, kOvertime * budget_, "the best, on all the input")) {
        best_->model = std::move(*model);
        return;
      }
    } catch (const Error& error) {
      progress_.warn(error.what());
    }
    progress_.warn(
        "the saved model has not seen the held-out records; `train` with the saved config uses "
        "all");
  }

  const Options& start_;
  const double budget_;
  Progress& progress_;
  TrialRunner runner_;
  SearchSpace space_;
  std::optional<Holdout> holdout_;
  Objective objective_;

  double reading_seconds_ = 0;
  size_t trials_ = 0;
  std::string title_;
  std::string failure_;
  std::vector<double> probes_;
  std::optional<Trial> best_;
};

}  // namespace

Tuned tune(const Options& start, const TuneSettings& settings, Progress& progress) {
  if (start.resume)
    throw UsageError("resume: a search keeps no checkpoint to go on from; remove it");
  return Tuner(start, settings, progress).run();
}

}  // namespace wordkiln
