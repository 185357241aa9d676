#include <algorithm>

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/table.h"
#include "wordkiln/model.h"

namespace wordkiln::app {
namespace {

void print_summary(const ModelInfo& model) {
  std::vector<TableRow> rows;
  for (const auto& [name, value] : model.summary) {
    rows.push_back(
        {name, std::visit([](const auto& any) { return fmt::format("{}", any); }, value)});
  }
  print_table(std::move(rows), 2);
}

void print_tensors(const ModelInfo& model) {
  std::vector<TableRow> rows{{"tensor", "type", "shape", "bytes"}};
  for (const TensorInfo& tensor : model.tensors) {
    std::string shape;
    for (const size_t side : tensor.shape)
      shape += fmt::format("{}{}", shape.empty() ? "" : " x ", side);
    rows.push_back({tensor.name, std::string(tensor.type), shape, std::to_string(tensor.bytes)});
  }
  print_table(std::move(rows), 2);
}

// Of each validation file, only the score that sums it up; --json has them all.
void print_history(const ModelInfo& model) {
  std::vector<TableRow> rows{{"epoch", "loss"}};
  std::vector<std::string> keys = rows[0];  // files in two folders may share a title
  for (const EpochRecord& record : model.history) {
    TableRow row{std::to_string(record.epoch), fmt::format("{:.4f}", record.loss)};
    const Score* shown = nullptr;
    for (const Score& score : record.validation) {
      if (shown != nullptr && shown->file == score.file) continue;
      shown = &score;
      const std::string key = fmt::format("{} {}", score.file, score.metric);
      const size_t column = std::find(keys.begin(), keys.end(), key) - keys.begin();
      if (column == keys.size()) {
        keys.push_back(key);
        rows[0].push_back(key.substr(score.file.rfind('/') + 1));
      }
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
    arguments.model(model_path_);
    arguments.flag("--json", json_, "Print one JSON object.");
    arguments.flag("--config", config_, "Print a config that trains the model again.");
  }

  void run(const Context& /*context*/) override {
    if (json_ && config_) throw UsageError("give either --json or --config");
    const TrainedModel trained(model_path_);
    if (json_) return print(describe_as_json(trained) + '\n');
    const ModelInfo model = describe(trained);
    if (config_) return print_config(model);
    print(display_name(model_path_) + '\n');
    print_summary(model);
    print("\n");
    print_tensors(model);
    if (model.history.empty()) return;
    print("\n");
    print_history(model);
  }

 private:
  void print_config(const ModelInfo& model) const {
    if (!model.config) {
      throw Error("{}: a file of vectors does not say how it was trained, so there is no config",
                  display_name(model_path_));
    }
    print(*model.config);
  }

  std::string model_path_;
  bool json_ = false;
  bool config_ = false;
};

}  // namespace

std::unique_ptr<Command> make_info() { return std::make_unique<Info>(); }

}  // namespace wordkiln::app
