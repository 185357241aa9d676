#include <cmath>

#include "app/command.h"
#include "app/model_arguments.h"
#include "app/output.h"
#include "app/scoring_arguments.h"
#include "app/table.h"
#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"
#include "wordkiln/eval/evaluation.h"
#include "wordkiln/eval/evaluation_json.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/paths.h"

namespace wordkiln::app {
namespace {

struct CellText {
  std::string operator()(double number) const {
    return std::isnan(number) ? "-" : fmt::format("{:.4f}", number);
  }
  std::string operator()(Fraction share) const {
    return std::isnan(share.value) ? "-" : fmt::format("{:.2f}%", 100 * share.value);
  }
  std::string operator()(uint64_t count) const { return std::to_string(count); }
  std::string operator()(const std::string& text) const { return text; }
};

void print_tables(const Evaluation& evaluation) {
  print(fmt::format("{}: {}\n", input_name(evaluation.file), evaluation.task));
  std::vector<TableRow> rows;
  for (const auto& [name, value] : evaluation.metrics) {
    rows.push_back({name, std::visit(CellText(), value)});
  }
  print_table(std::move(rows));
  for (const Breakdown& breakdown : evaluation.breakdowns) {
    rows = {breakdown.columns};
    for (const std::vector<Cell>& cells : breakdown.rows) {
      TableRow& row = rows.emplace_back();
      for (const Cell& cell : cells) row.push_back(std::visit(CellText(), cell));
    }
    print("\n");
    print_table(std::move(rows));
  }
}

void print_record_json(std::span<const Metric> metrics) {
  JsonWriter json;
  write_metrics(json.begin_object(), metrics);
  print(json.end_object().text() + '\n');
}

void print_record_tsv(std::span<const Metric> metrics) {
  std::string line;
  for (const Metric& metric : metrics) {
    if (&metric != metrics.data()) line += '\t';
    line += printable(std::visit(CellText(), metric.value));
  }
  print(line += '\n');
}

class Eval final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.positionals("FILE", files_, "Files to score it on, each on its own.").required = true;
    arguments.flag("--json", json_, "Print one JSON object for each file.");
    arguments.add(share_flag("--at-precision", options_.at_precision,
                             "Classifiers: find the threshold that gives this precision."));
    arguments.flag("--per-label", options_.per_label, "Classifiers: add figures for each label.");
    arguments.flag("--per-record", per_record_,
                   "Next-word models: print a line for each record, in place of the totals.");
    declare_scoring(arguments, options_);
  }

  void run(Progress& progress) override {
    const std::vector<std::string> files = expand_inputs(files_);
    const Model model = load_model(model_path_);
    check_flags(model.options.model);
    if (per_record_) options_.per_record = json_ ? print_record_json : print_record_tsv;
    for (const std::string& file : files) {
      const Evaluation evaluation = evaluate(model, file, options_, progress);
      if (per_record_) continue;
      if (json_) {
        print(to_json(evaluation) + '\n');
      } else {
        if (&file != files.data()) print("\n");
        print_tables(evaluation);
      }
      flush_output();
    }
  }

 private:
  void check_flags(ModelKind kind) {
    if (kind != ModelKind::classifier &&
        (options_.threshold || options_.at_precision || options_.per_label)) {
      throw UsageError(
          "--threshold, --at-precision and --per-label are for classifiers, and {} is "
          "not one",
          input_name(model_path_));
    }
    if (!per_record_) return;
    if (options_.task.empty()) options_.task = "lm";
    if (kind != ModelKind::lm || options_.task != "lm") {
      throw UsageError("--per-record is for the perplexity of a next-word model");
    }
  }

  std::string model_path_;
  std::vector<std::string> files_;
  EvalOptions options_;
  bool json_ = false;
  bool per_record_ = false;
};

}  // namespace

std::unique_ptr<Command> make_eval() { return std::make_unique<Eval>(); }

}  // namespace wordkiln::app
