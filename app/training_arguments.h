#pragma once

#include <string>

#include "app/arguments.h"

namespace wordkiln::app {

// What the commands that train share: a config, and a flag for every option.
struct TrainingArguments {
  std::string config;
  Settings flags;

  void declare(Arguments& arguments);
  // The defaults, then `settings`, then the config, then the flags.
  Options resolve(const Context& context, Settings settings = {}) const;
  // Throws unless there is an input, and an output that is not the config.
  void check_files(const Options& options) const;
};

}  // namespace wordkiln::app
