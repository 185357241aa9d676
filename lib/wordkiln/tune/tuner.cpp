#include "wordkiln/tune/tuner.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/kind/scoring.h"
#include "wordkiln/options/config.h"
#include "wordkiln/registry/kinds.h"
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
  Tuner(const Source& input, std::span<const Source> valid, const InitialModel& initial,
        const Options& start, const TuneSettings& settings, const Context& context)
      : start_(start),
        kind_(kind_of(start)),
        budget_(settings.seconds),
        context_(context),
        runner_(initial, context),
        space_(start, has_trained_weights(initial), settings.fixed),
        holdout_(valid.empty()
                     ? std::optional(hold_out(input, kind_.traits().reading, start.seed, context))
                     : std::nullopt),
        input_(holdout_              ? holdout_->kept
               : input->can_reread() ? input
                                     : cached(input)),
        objective_(load_objective(valid, settings)),
        validate_(kind_.traits().stops_early ? make_validator(kind_, start, valid, context)
                                             : Validator()) {}

  Model run() {
    runner_.prepare(input_, start_);
    context_.listener().protect_work();

    try_first_options();
    if (holdout_) first_best_ = best_;
    for (bool improved = false; allowance() > budget_ / 100 && !context_.stop_requested();) {
      const auto options = space_.propose(best_->model.options, improved);
      if (!options) break;
      improved = run_trial(*options, allowance());
    }
    context_.note(fmt::format("best of {} trials: {}", trials_, describe(*best_)));
    if (!holdout_) return best_->model;
    if (won_by_chance()) {
      best_ = first_best_;
      context_.note("that lead is within chance, so this earlier one stays: " + describe(*best_));
    }
    return retrained(*best_);
  }

 private:
  struct Trial {
    Options asked;  // which may leave choices to the kind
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

  Objective load_objective(std::span<const Source> valid, const TuneSettings& settings) const {
    TestSettings test = validation_settings(kind_, start_);
    test.k = settings.k;
    if (const size_t at = settings.metric.rfind("_at_"); !test.k && at != std::string::npos) {
      test.k = parse_number<size_t>(std::string_view(settings.metric).substr(at + 4));
    }
    if (holdout_) valid = {&holdout_->held_out, 1};
    return {load_test_files(valid, kind_.traits().task, test, context_), settings.metric};
  }

  // Nothing if it runs out of time or is stopped. The model's options, none of them `auto` by now,
  // train it again.
  std::optional<Model> train(const Source& input, Options options, double deadline,
                             const std::string& title) {
    options.output.clear();  // so that it keeps no checkpoint
    std::optional<Model> model = runner_.train(input, options, validate_, deadline, title);
    if (model) model->options.output = start_.output;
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
    if (space_.mark_tried(defaults) && !context_.stop_requested()) {
      run_trial(defaults, best_ && holdout_ ? left() / (1 + kRetrainFactor) : left());
    }
    if (best_) return;
    if (context_.stop_requested()) throw Interrupted("stopped before any trial had ended");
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
      } catch (const Interrupted&) {
        outcome = "stopped";
        return false;
      } catch (const Error& error) {
        if (!best_ && error.kind() == ErrorKind::usage) throw;
        failure_ = error.marked();
        outcome = "failed: " + failure_;
        return false;
      }
    }();
    context_.note(fmt::format("{}: {} ({:.1f}s; {})", title_, outcome, runner_.seconds() - start,
                              describe_changes(start_, options)));
    return improved;
  }

  bool attempt(const Options& options, double deadline, std::string& outcome) {
    if (probes_poorly(options, deadline)) {
      outcome = "dropped after a poor start";
      return false;
    }
    const double start = runner_.seconds();
    auto model = train(input_, options, deadline, title_);
    if (!model) {
      outcome = context_.stop_requested() ? "stopped" : "dropped, out of time";
      return false;
    }
    const double seconds = runner_.seconds() - start;
    const double score = objective_.score(*model, context_);
    const bool improved = !best_ || objective_.is_better(score, best_->score);
    outcome = fmt::format("{} {:.5g}{}", objective_.name(), score, improved ? ", the best" : "");
    if (!improved) return false;
    best_ = std::make_shared<const Trial>(Trial{options, std::move(*model), score, seconds});
    return true;
  }

  // Trains for a part of the epochs, and tells whether most earlier probes scored better.
  bool probes_poorly(Options options, double deadline) {
    if (trials_ <= 2 || options.epochs < kProbeDivisor) return false;
    options.epochs /= kProbeDivisor;
    const auto model = train(input_, options, deadline, title_);
    if (!model) return false;
    const double score = objective_.score(*model, context_);
    const size_t better = std::count_if(probes_.begin(), probes_.end(), [&](double other) {
      return objective_.is_better(other, score);
    });
    const bool poor = probes_.size() >= kProbesToJudge && 2 * better > probes_.size();
    probes_.push_back(score);
    return poor;
  }

  // On all the input, where the kind makes its own choices again, as `train` would.
  Model retrained(const Trial& winner) {
    try {
      if (auto model = train(holdout_->all, winner.asked, kOvertime * budget_,
                             "the best, on all the input")) {
        return std::move(*model);
      }
    } catch (const Error& error) {
      context_.warn(error.marked());
    }
    context_.warn(
        "the saved model has not seen the held-out records; `train` with the saved config uses "
        "all");
    return winner.model;
  }

  const Options& start_;
  const Kind& kind_;
  const double budget_;
  const Context& context_;
  TrialRunner runner_;
  SearchSpace space_;
  std::optional<Holdout> holdout_;
  Source input_;  // of the trials
  Objective objective_;
  Validator validate_;

  size_t trials_ = 0;
  std::string title_;
  std::string failure_;
  std::vector<double> probes_;
  std::shared_ptr<const Trial> best_;
  std::shared_ptr<const Trial> first_best_;  // of the user's options and the defaults
};

}  // namespace

Model search_options(const Source& input, std::span<const Source> valid,
                     const InitialModel& initial, const Options& start,
                     const TuneSettings& settings, const Context& context) {
  if (start.resume) {
    throw UsageError("resume: a search keeps no checkpoint to go on from; remove it");
  }
  if (kind_of(start).traits().stops_early &&
      !std::all_of(valid.begin(), valid.end(), std::mem_fn(&RecordSource::can_reread))) {
    throw UsageError("valid: a search reads it more than once; give a file, not a pipe");
  }
  return Tuner(input, valid, initial, start, settings, context).run();
}

}  // namespace wordkiln
