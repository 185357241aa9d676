#include "wordkiln/filter.h"
#include "app/command.h"
#include "app/errors.h"
#include "app/launcher.h"

namespace wordkiln::app {
namespace {

void summarise(const FilterStats& stats, const Context& context) {
  if (stats.steps.size() > 1) {
    for (const StepStats& step : stats.steps) {
      context.note(
          fmt::format("{}: dropped {} of {}", printable(step.name), step.dropped, step.seen));
    }
  }
  std::string summary = fmt::format("kept {} of {} records in {} file{}", stats.kept, stats.records,
                                    stats.files, stats.files == 1 ? "" : "s");
  if (stats.finished_before > 0) {
    summary += fmt::format("; skipped {} finished before", stats.finished_before);
  }
  context.note(summary);
}

class Filter final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional(
        "MODEL", model_path_,
        "A classifier, a regressor or a next-word model; or a .yaml file of steps.");
    arguments.positionals("FILE", inputs_, "Text, CSV, JSONL or Parquet files, or folders of them.")
        .required = true;
    arguments
        .text("-o,--output", "DIR", directory_,
              "The folder for one output for each input, or - for standard output.")
        .required = true;
    declare_conditions(arguments);
    arguments.text("--annotate", "KEY", annotate_,
                   "Add the score to each record. With only --keep and --drop, add those labels "
                   "with their probabilities; with no rule, the likeliest.");
    arguments.text(
        "--annotate-in", "PATH", options_.annotate_in,
        "Put that key inside this JSON object (a.b if nested), which is made if missing.");
    arguments.text("--rejects", "DIR", options_.rejects, "A folder for the records that fail.");
    arguments.text("--stats", "FILE", options_.stats,
                   "Write what each step dropped, and its scores' quantiles, as JSON.");
    arguments.flag("--resume", options_.resume,
                   "Skip the inputs that an earlier run with the same models and rules finished.");
    arguments.threads();
    arguments.reading(options_.reading);
  }

  void run(const Context& context) override {
    const bool has_steps = is_steps_file(model_path_);
    if (has_steps && !(conditions_.empty() && annotate_.empty())) {
      throw UsageError("--{} is for a single model; set it in {}",
                       conditions_.empty() ? "annotate" : conditions_.front().key,
                       printable(model_path_));
    }
    options_.annotate = !annotate_.empty();
    Cluster::run_together([&](const Cluster& cluster) {
      const auto steps = has_steps ? read_steps(model_path_, options_) : std::vector{only_step()};
      Context ranks = context;
      ranks.cluster = cluster;
      if (cluster.rank() == 0) warn_of_other_tasks(ranks);
      const FilterStats stats = filter(steps, inputs_, directory_, options_, ranks);
      if (cluster.rank() == 0) summarise(stats, context);
    });
  }

 private:
  void declare_conditions(Arguments& arguments) {
    using enum Argument::Takes;
    const auto add = [&](const std::string& key, const char* placeholder, Argument::Takes takes,
                         const char* help) {
      arguments.add(
          {"--" + key, placeholder, help, takes, [this, key](std::vector<std::string> texts) {
             conditions_.push_back({key, std::move(texts)});
           }});
    };
    add("label", "NAME", one, "The label whose probability is a classifier's score.");
    add("min", "X", one, "Keep only records whose score or perplexity is X or more.");
    add("max", "X", one, "Keep only records whose score or perplexity is X or less.");
    add("top", "SHARE", one,
        "Keep only this best share of all the records, such as 10%. It reads the input twice.");
    add("keep", "LABEL:P", one_each_time,
        "Keep only records whose label has probability P or more. Of several, one is enough.");
    add("drop", "LABEL:P", one_each_time,
        "Drop records whose label has probability P or more. It may repeat.");
  }

  FilterStep only_step() const {
    const TrainedModel model(model_path_);
    const FilterConditions conditions = parse_conditions(conditions_, model);
    return {annotate_, model, conditions, conditions.label.empty() && !conditions.tests_score()};
  }

  std::string model_path_;
  std::vector<std::string> inputs_;
  std::string directory_;
  Settings conditions_;
  std::string annotate_;
  FilterOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_filter() { return std::make_unique<Filter>(); }

}  // namespace wordkiln::app
