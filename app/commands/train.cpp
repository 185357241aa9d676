#include <cstdio>

#include "app/command.h"
#include "app/output.h"
#include "app/training_arguments.h"
#include "wordkiln/base/error.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/options/option_list.h"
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

// Each machine may have its own copy of the config.
void require_same_options_on_all_ranks(const Options& options) {
  if (cluster().size() == 1) return;
  Options usual = default_options(options.model);
  usual.loss = options.loss;  // or this loss's own options would be passed over
  std::string own = fmt::format("model {}, loss {}", name_of(options.model), name_of(options.loss));
  for (const OptionDifference& set : differences(usual, options)) {
    own += fmt::format(", {} {}", set.key, set.second);
  }
  const std::string first = cluster().gather(own).front();
  if (own == first) return;
  throw UsageError("it has the options {}, but rank 0 has {}; give every rank the same", own,
                   first);
}

std::string describe_traffic() {
  const Traffic& traffic = cluster().traffic();
  return fmt::format("each of {} ranks sent about {:.1f} MB in {} rounds, which took {:.2f}s",
                     cluster().size(), static_cast<double>(traffic.bytes) / 1e6, traffic.rounds,
                     traffic.seconds);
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
    require_same_options_on_all_ranks(options);
    const Model model = train_model(options, progress);
    if (!leads) return;
    if (cluster().size() > 1) progress.note(describe_traffic());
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
