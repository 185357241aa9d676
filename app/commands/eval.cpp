#include <cmath>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/scoring_arguments.h"
#include "app/table.h"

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
  print(fmt::format("{}: {}\n", display_name(evaluation.file), evaluation.task));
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

void print_record_json(std::span<const Metric> metrics) { print(to_json(metrics) + '\n'); }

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
    arguments.model(model_path_);
    arguments.positionals("FILE", files_, "Files to score it on, each on its own.").required = true;
    arguments.flag("--json", json_, "Print one JSON object for each file.");
    arguments.add(share_flag("--at-precision", options_.at_precision,
                             "Classifiers: find the threshold that gives this precision."));
    arguments.flag("--per-label", options_.per_label, "Classifiers: add figures for each label.");
    arguments.flag("--per-record", per_record_,
                   "Next-word models: print a line for each record, in place of the totals.");
    declare_scoring(arguments, options_, reading_);
  }

  void run(const Context& context) override {
    const std::vector<Source> files = source_for_each_file(files_, reading_);
    const TrainedModel model(model_path_);
    options_.with_ids = !reading_.id_field.empty();
    if (per_record_) options_.per_record = json_ ? print_record_json : print_record_tsv;
    for (const Source& file : files) {
      const Evaluation evaluation = evaluate(model, file, options_, context);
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
  std::string model_path_;
  std::vector<std::string> files_;
  EvalOptions options_;
  InputOptions reading_;
  bool json_ = false;
  bool per_record_ = false;
};

}  // namespace

std::unique_ptr<Command> make_eval() { return std::make_unique<Eval>(); }

}  // namespace wordkiln::app
