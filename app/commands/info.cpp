#include <algorithm>

#include "app/command.h"
#include "app/model_arguments.h"
#include "app/output.h"
#include "app/table.h"
#include "wordkiln/base/error.h"
#include "wordkiln/base/json.h"
#include "wordkiln/formats/history.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/summary.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/options/config.h"

namespace wordkiln::app {
namespace {

void print_json(const Model& model, const std::string& path) {
  JsonWriter json;
  json.begin_object().field("file", path);
  for (const auto& [name, value] : summary_of(model)) {
    std::visit([&, &key = name](const auto& content) { json.field(key, content); }, value);
  }
  json.key("tensors").begin_object();
  for (const auto& [name, tensor] : model.tensors) {
    json.key(name).begin_object().field("dtype", name_of(tensor.type)).key("shape").begin_array();
    for (const size_t side : tensor.shape) json.value(side);
    json.end_array().field("bytes", byte_size(tensor)).end_object();
  }
  json.end_object().key("history").raw(history_to_json(model.history));
  print(json.end_object().text() + '\n');
}

void print_summary(const Model& model) {
  std::vector<TableRow> rows;
  for (const auto& [name, value] : summary_of(model)) {
    rows.push_back(
        {name, std::visit([](const auto& any) { return fmt::format("{}", any); }, value)});
  }
  print_table(std::move(rows), 2);
}

void print_tensors(const Model& model) {
  std::vector<TableRow> rows{{"tensor", "type", "shape", "bytes"}};
  for (const auto& [name, tensor] : model.tensors) {
    std::string shape;
    for (const size_t side : tensor.shape)
      shape += fmt::format("{}{}", shape.empty() ? "" : " x ", side);
    rows.push_back(
        {name, std::string(name_of(tensor.type)), shape, std::to_string(byte_size(tensor))});
  }
  print_table(std::move(rows), 2);
}

// Of each validation file, only the score that sums it up; --json has them all.
void print_history(const Model& model) {
  std::vector<TableRow> rows{{"epoch", "loss"}};
  for (const EpochRecord& record : model.history) {
    TableRow row{std::to_string(record.epoch), fmt::format("{:.4f}", record.loss)};
    const Score* shown = nullptr;
    for (const Score& score : record.validation) {
      if (shown != nullptr && shown->file == score.file) continue;
      shown = &score;
      const std::string file = score.file.substr(score.file.rfind('/') + 1);
      const std::string title = fmt::format("{} {}", file, score.metric);
      const size_t column = std::find(rows[0].begin(), rows[0].end(), title) - rows[0].begin();
      if (column == rows[0].size()) rows[0].push_back(title);
      row.resize(rows[0].size());
      row[column] = fmt::format("{:.4f}", score.value);
    }
    rows.push_back(std::move(row));
  }
  print_table(std::move(rows), 0);
}

class Info final : public Command {
 public:
  void declare(Arguments& arguments) override {
    declare_model(arguments, model_path_);
    arguments.flag("--json", json_, "Print one JSON object.");
    arguments.flag("--config", config_, "Print a config that trains the model again.");
  }

  void run(Progress& /*progress*/) override {
    if (json_ && config_) throw UsageError("give either --json or --config");
    const Model model = load_model(model_path_);
    if (json_) return print_json(model, model_path_);
    if (config_) return print_config(model);
    print(input_name(model_path_) + '\n');
    print_summary(model);
    print("\n");
    print_tensors(model);
    if (model.history.empty()) return;
    print("\n");
    print_history(model);
  }

 private:
  void print_config(const Model& model) const {
    if (holds_only_vectors(model)) {
      throw Error("{}: a file of vectors does not say how it was trained, so there is no config",
                  input_name(model_path_));
    }
    print(to_config(model.options));
  }

  std::string model_path_;
  bool json_ = false;
  bool config_ = false;
};

}  // namespace

std::unique_ptr<Command> make_info() { return std::make_unique<Info>(); }

}  // namespace wordkiln::app
