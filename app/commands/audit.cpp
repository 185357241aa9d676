#include <algorithm>

#include <fmt/format.h>
#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/training_arguments.h"
#include "wordkiln/output.h"
#include "wordkiln/train.h"

namespace wordkiln::app {
namespace {

constexpr size_t kUsualCount = 100;

std::string joined(const std::vector<std::string>& labels) {
  return fmt::format("{}", fmt::join(labels, ", "));
}

class AuditCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.text("-k", "N", k_, "How many records to list, or all. Default: 100.");
    arguments.choice("--format", format_, {"tsv", "csv", "jsonl"},
                     "The form of the output. Default: tsv.");
    training_.declare(arguments);
  }

  void run(const Context& context) override {
    const size_t count =
        k_ == "all" ? SIZE_MAX : parsing("-k", [&] { return parse_count(k_, 1, SIZE_MAX); });
    if (std::ranges::count(training_.flags, "output", &Setting::key) > 0)
      throw UsageError("audit saves no model, and prints its list; leave out -o");
    const Options options = training_.resolve(context, {{"model", {"classifier"}}});
    if (options.input.empty()) throw UsageError("nothing to audit; give -i FILE");
    has_ids_ = !options.reading.id_field.empty();
    const Audit found = audit({}, options, count, context);
    if (format_ == "csv") print("id,given,suggested,score,text\n");
    for (const Suspect& suspect : found.suspects)
      print((format_ == "jsonl" ? to_object(suspect, found.exclusive) : to_row(suspect)) + '\n');
  }

 private:
  std::string id_of(const Suspect& suspect) const {
    return has_ids_ ? suspect.id : std::to_string(suspect.number);
  }

  std::string to_row(const Suspect& suspect) const {
    std::string row;
    for (const std::string& cell :
         {id_of(suspect), joined(suspect.given), joined(suspect.suggested),
          fmt::format("{:.6g}", suspect.score), suspect.text}) {
      format_ == "csv" ? append_csv(row, cell) : append_tsv(row, cell);
      row += format_ == "csv" ? ',' : '\t';
    }
    row.pop_back();
    return row;
  }

  std::string to_object(const Suspect& suspect, bool exclusive) const {
    JsonWriter json;
    json.begin_object().key("id");
    has_ids_ && !suspect.id_is_number ? json.value(suspect.id) : json.raw(id_of(suspect));
    const auto write = [&](std::string_view key, const std::vector<std::string>& labels) {
      json.key(key);
      if (exclusive && labels.size() == 1) {
        json.value(labels.front());
        return;
      }
      json.begin_array();
      for (const std::string& label : labels) json.value(label);
      json.end_array();
    };
    write("given", suspect.given);
    write("suggested", suspect.suggested);
    return json.field("score", suspect.score).field("text", suspect.text).end_object().text();
  }

  TrainingArguments training_;
  std::string k_ = std::to_string(kUsualCount);
  std::string format_ = "tsv";
  bool has_ids_ = false;
};

}  // namespace

std::unique_ptr<Command> make_audit() { return std::make_unique<AuditCommand>(); }

}  // namespace wordkiln::app
