#include <cstdio>

#include "app/command.h"
#include "app/output.h"
#include "app/training_arguments.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/tasks/task.h"
#include "wordkiln/train/cluster.h"
#include "wordkiln/train/resume.h"

namespace wordkiln::app {
namespace {

// A real run leaves this to its task, because `init` may be a pipe.
Options with_dim_of_init(Options options) {
  if (options.dim == kAuto && !options.init.empty() && options.model != ModelKind::classifier) {
    options.dim = load_model(options.init).options.dim;
  }
  return options;
}

class Train final : public Command {
 public:
  void declare(Arguments& arguments) override {
    training_.declare(arguments);
    arguments.flag("--dry-run", dry_run_, "Print the resolved options as YAML, and stop.");
  }

  void run(Progress& progress) override {
    const Options options = training_.resolve();
    const bool leads = cluster().rank() == 0;
    if (dry_run_) return print(leads ? to_config(with_dim_of_init(options)) : "");
    training_.check_files(options);
    const Model model = train_model(options, progress);
    if (!leads) return;
    save_model(model, options.output);
    std::remove(checkpoint_path(options).c_str());
    progress.note("saved " + options.output);
  }

 private:
  TrainingArguments training_;
  bool dry_run_ = false;
};

}  // namespace

std::unique_ptr<Command> make_train() { return std::make_unique<Train>(); }

}  // namespace wordkiln::app
