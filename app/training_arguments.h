#pragma once

#include <string>

#include "app/arguments.h"

namespace wordkiln::app {

// What the commands that train share: a config, and a flag for every option.
struct TrainingArguments {
  std::string config;
  Settings flags;

  void declare(Arguments& arguments);
  // The defaults, then the config, then the flags.
  Options resolve() const;
  // Throws now if an input is missing or the output cannot be written, rather than after training.
  void check_files(const Options& options) const;
};

}  // namespace wordkiln::app
