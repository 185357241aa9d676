#include "wordkiln/filter.h"
#include "app/command.h"
#include "app/errors.h"
#include "app/launcher.h"
#include "wordkiln/model.h"

namespace wordkiln::app {
namespace {

// LABEL:0.65, or LABEL alone. A label may itself hold a colon.
FilterRule parse_rule(std::string_view flag, std::string_view text, const Vocabulary& classes) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || classes.find(text) != Vocabulary::kAbsent) {
    return {std::string(text)};
  }
  try {
    return {std::string(text.substr(0, colon)),
            static_cast<float>(parse_real(text.substr(colon + 1), 0, 1))};
  } catch (const Exception&) {
    throw UsageError("{}: expected a label and a probability from 0 to 1, such as en:0.65, not {}",
                     flag, quote(text));
  }
}

std::string summarise(const FilterCounts& all) {
  std::string summary = fmt::format("kept {} of {} records in {} file{}", all.kept, all.records,
                                    all.files, all.files == 1 ? "" : "s");
  if (all.finished_before > 0) {
    summary += fmt::format("; skipped {} finished before", all.finished_before);
  }
  return summary;
}

class Filter final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.positional("MODEL", model_path_, "A classifier.");
    arguments.positionals("FILE", inputs_, "Text, CSV or JSONL files, or folders of them.")
        .required = true;
    arguments
        .text("-o,--output", "DIR", directory_,
              "The folder for one output for each input, or - for standard output.")
        .required = true;
    arguments.texts("--keep", "LABEL:P", keep_,
                    "Keep only records whose label has probability P or more. Of several, one is "
                    "enough.");
    arguments.texts("--drop", "LABEL:P", drop_,
                    "Drop records whose label has probability P or more. It may repeat.");
    arguments.text("--annotate", "KEY", options_.annotate,
                   "Add the scores of those labels, or else of the best one, to each record.");
    arguments.text(
        "--annotate-in", "PATH", options_.annotate_in,
        "Put that key inside this JSON object (a.b if nested), which is made if missing.");
    arguments.flag("--resume", options_.resume, "Skip the inputs whose output exists.");
    arguments.threads();
    arguments.reading(options_.reading);
  }

  void run(const Context& context) override {
    if (keep_.empty() && drop_.empty() && options_.annotate.empty()) {
      throw UsageError("there is nothing to do; give --keep, --drop or --annotate");
    }
    Cluster::run_together([&](const Cluster& cluster) {
      const TrainedModel model(model_path_);
      for (const auto& text : keep_)
        options_.keep.push_back(parse_rule("--keep", text, model.labels()));
      for (const auto& text : drop_)
        options_.drop.push_back(parse_rule("--drop", text, model.labels()));
      Context ranks = context;
      ranks.cluster = cluster;
      if (cluster.rank() == 0) warn_of_other_tasks(ranks);
      const FilterCounts counts = filter(model, inputs_, directory_, options_, ranks);
      if (cluster.rank() == 0) context.note(summarise(counts));
    });
  }

 private:
  std::string model_path_;
  std::vector<std::string> inputs_;
  std::string directory_;
  std::vector<std::string> keep_;
  std::vector<std::string> drop_;
  FilterOptions options_;
};

}  // namespace

std::unique_ptr<Command> make_filter() { return std::make_unique<Filter>(); }

}  // namespace wordkiln::app
