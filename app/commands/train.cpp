
#include "wordkiln/train.h"
#include "app/command.h"
#include "app/errors.h"
#include "app/launcher.h"
#include "app/output.h"
#include "app/training_arguments.h"

namespace wordkiln::app {
namespace {

// A real run leaves this to the model, because `init` may be a pipe.
Options with_dim_of_init(Options options) {
  if (options.dim == kAuto && !options.init.empty() &&
      default_options(options.model).dim != kAuto) {
    options.dim = TrainedModel(options.init).options().dim;
  }
  return options;
}

class Train final : public Command {
 public:
  void declare(Arguments& arguments) override {
    training_.declare(arguments);
    arguments.flag("--dry-run", dry_run_, "Print the resolved options as YAML, and stop.");
  }

  void run(const Context& context) override {
    const Options options = training_.resolve(context);
    const bool leads = context.cluster.rank() == 0;
    if (dry_run_) return print(leads ? to_config(with_dim_of_init(options)) : "");
    training_.check_files(options);
    claim_output(options.output, context);
    warn_of_binding(options.threads, context);
    train({}, with_launcher_checkpoints(options), context);
  }

 private:
  TrainingArguments training_;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_train() { return std::make_unique<Train>(); }

}  // namespace wordkiln::app
