#include "wordkiln/model/filter.h"

#include "app/command.h"
#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/train/cluster.h"

namespace wordkiln::app {
namespace {

constexpr float kDefaultThreshold = 0.5;

// LABEL:0.65, or LABEL alone. A label may itself hold a colon.
FilterRule parse_rule(std::string_view flag, std::string_view text, const Vocabulary& classes) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || classes.find(text) != Vocabulary::kAbsent) {
    return {find_class(classes, text), kDefaultThreshold};
  }
  const auto threshold = parse_number<float>(text.substr(colon + 1));
  if (!threshold || *threshold < 0 || *threshold > 1) {
    throw UsageError("{}: expected a label and a probability from 0 to 1, such as en:0.65, not {}",
                     flag, quote(text));
  }
  return {find_class(classes, text.substr(0, colon)), *threshold};
}

std::string summarise(std::span<const FilterCounts> counts_of_ranks) {
  FilterCounts all;
  for (const FilterCounts& counts : counts_of_ranks) {
    all.files += counts.files;
    all.finished_before += counts.finished_before;
    all.records += counts.records;
    all.kept += counts.kept;
  }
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
    arguments.text("-o,--output", "DIR", directory_, "The folder for one output for each input.")
        .required = true;
    arguments.texts("--keep", "LABEL:P", keep_,
                    "Keep only records whose label has probability P or more. Of several, one is "
                    "enough.");
    arguments.texts("--drop", "LABEL:P", drop_,
                    "Drop records whose label has probability P or more. It may repeat.");
    arguments.text("--annotate", "KEY", options_.annotate,
                   "Add the scores of those labels, or else of the best one, to each record.");
    arguments.flag("--resume", options_.resume, "Skip the inputs whose output exists.");
    arguments.threads(options_.threads);
    arguments.reading(options_.reading);
  }

  void run(Progress& progress) override {
    if (keep_.empty() && drop_.empty() && options_.annotate.empty()) {
      throw UsageError("there is nothing to do; give --keep, --drop or --annotate");
    }
    cluster().run_together([&] { filter(progress); });
  }

 private:
  void filter(Progress& progress) {
    const Model model = load_model(model_path_);
    if (model.labels.empty()) {
      throw UsageError("{}: this model has no labels; filter needs a classifier",
                       printable(model_path_));
    }
    const auto predictor = make_predictor(model);
    const Vocabulary& classes = predictor->classes();
    for (const auto& text : keep_) options_.keep.push_back(parse_rule("--keep", text, classes));
    for (const auto& text : drop_) options_.drop.push_back(parse_rule("--drop", text, classes));
    options_.threads = cluster().thread_count(options_.threads);
    options_.process = cluster().rank();
    options_.processes = cluster().size();

    const auto files = plan_filter(inputs_, directory_);
    const auto counts =
        cluster().gather_values(filter_files(*predictor, files, options_, progress));
    if (cluster().rank() == 0) progress.note(summarise(counts));
  }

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
