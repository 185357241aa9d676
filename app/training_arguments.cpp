#include "app/training_arguments.h"

#include "app/errors.h"
#include "wordkiln/output.h"

namespace wordkiln::app {

void TrainingArguments::declare(Arguments& arguments) {
  arguments.positional("CONFIG", config, "A YAML file of options. Flags override it.").required =
      false;
  arguments.training(flags);
}

Options TrainingArguments::resolve(const Context& context, Settings settings) const {
  const Settings configured = config.empty() ? Settings() : read_config(config);
  settings.insert(settings.end(), configured.begin(), configured.end());
  settings.insert(settings.end(), flags.begin(), flags.end());
  return resolve_options(settings, context);
}

void TrainingArguments::check_files(const Options& options) const {
  if (options.input.empty()) {
    throw UsageError("nothing to train on; give -i FILE, or `input` in a config");
  }
  if (options.output.empty()) {
    throw UsageError("nowhere to save the model; give -o FILE, or `output` in a config");
  }
  if (!config.empty()) check_writable(options.output, {config});
}

}  // namespace wordkiln::app
