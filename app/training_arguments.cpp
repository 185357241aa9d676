#include "app/training_arguments.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/options/values.h"
#include "wordkiln/tasks/task.h"
#include "wordkiln/tasks/text_data.h"
#include "wordkiln/train/cluster.h"

namespace wordkiln::app {
namespace {

bool is_stream_input(const std::string& path) { return !is_directory(path) && is_stream(path); }

}  // namespace

void TrainingArguments::declare(Arguments& arguments) {
  arguments.positional("CONFIG", config, "A YAML file of options. Flags override it.").required =
      false;
  arguments.training(flags);
}

Options TrainingArguments::resolve() const {
  Settings settings = config.empty() ? Settings() : read_config(config);
  settings.insert(settings.end(), flags.begin(), flags.end());
  Options options = resolve_options(settings, default_options);
  const auto last_dim = std::find_if(settings.rbegin(), settings.rend(),
                                     [](const Setting& setting) { return setting.key == "dim"; });
  const bool sets_dim = last_dim != settings.rend() && !same_name(last_dim->values[0], "auto");
  if (!options.init.empty() && !sets_dim) options.dim = kAuto;  // the task takes that of `init`
  return options;
}

void TrainingArguments::check_files(const Options& options) const {
  if (options.input.empty()) {
    throw UsageError("nothing to train on; give -i FILE, or `input` in a config");
  }
  if (options.output.empty()) {
    throw UsageError("nowhere to save the model; give -o FILE, or `output` in a config");
  }
  std::vector<std::string> sources = options.input;
  sources.insert(sources.end(), options.valid.begin(), options.valid.end());
  expand_inputs(sources);
  if (cluster().size() > 1 && std::any_of(sources.begin(), sources.end(), is_stream_input)) {
    throw UsageError("ranks cannot share a pipe; under mpirun, give files that all can read");
  }
  for (const std::string& source : options.input) {
    if (is_directory(source) && is_within(options.output, source)) {
      throw UsageError("{} would become part of the input folder {}; save it elsewhere",
                       quote(options.output), quote(source));
    }
  }
  if (is_stream(options.output) && (options.resume || options.checkpoint_every != Interval())) {
    throw UsageError("a checkpoint is kept beside the output, which must then be a file");
  }
  if (!config.empty()) sources.push_back(config);
  if (names_tree_file(options)) sources.push_back(options.tree);
  check_output(options.output, sources);
}

}  // namespace wordkiln::app
