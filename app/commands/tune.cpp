#include "app/command.h"
#include "app/errors.h"
#include "app/launcher.h"
#include "app/training_arguments.h"
#include "wordkiln/train.h"

namespace wordkiln::app {
namespace {

class Tune final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.add(
        {.names = "--time",
         .placeholder = "TIME",
         .help = "How long the whole search takes, such as 90s or 10m. Default: 60s.",
         .assign = [&](const auto& texts) { settings_.seconds = parse_seconds(texts[0]); }});
    arguments.text("--metric", "NAME", settings_.metric,
                   "What to improve, as `eval --json` names it. Default: its first figure.");
    arguments.count("-k", k_, 1, SIZE_MAX, "The k of a metric that has one.");
    arguments.texts("--fix", "KEY", settings_.fixed, "Hold this option still. It may repeat.");
    training_.declare(arguments);
  }

  void run(const Context& context) override {
    const Options options = training_.resolve(context);
    if (k_ > 0) settings_.k = k_;
    training_.check_files(options);
    claim_output(options.output, context);
    tune({}, options, settings_, context);
    const std::string config_path = options.output + ".yaml";
    if (context.stop_requested()) {
      throw Interrupted("stopped; the best so far is in {} and {}", options.output, config_path);
    }
    context.note(fmt::format("saved {} and {}", options.output, config_path));
  }

 private:
  TrainingArguments training_;
  TuneSettings settings_;
  size_t k_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_tune() { return std::make_unique<Tune>(); }

}  // namespace wordkiln::app
