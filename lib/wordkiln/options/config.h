#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/options/options.h"

namespace wordkiln {

// One option as a user gave it, not yet parsed.
struct Setting {
  std::string key;
  std::vector<std::string> values;
  std::string origin;  // for messages: "wiki.yaml:3: dim" or "$dim"
  bool from_config = false;
};
using Settings = std::vector<Setting>;

// The settings in a YAML file, with relative paths made relative to its folder.
Settings read_config(const std::string& path);
// The same for YAML text; `file` names it in messages.
Settings parse_config(const std::string& yaml, const std::string& file);

// Parses one setting into its field.
void apply_setting(const Setting& setting, Options& options);

// Lays `settings` over the defaults of the model that they name; of two with one key, the later
// counts. `auto` stands for the default, so a task meets kAuto only where its defaults have it.
// Throws UsageError for a wrong value, or a key that the model or its loss does not use.
Options resolve_options(const Settings& settings, Options (*defaults)(ModelKind));

struct Option;
// An option's value as text, with its paths made absolute.
std::vector<std::string> portable_values(const Option& option, const Options& options);

// A config that gives these options again, wherever it is saved.
std::string to_config(const Options& options);

// The YAML that a model file keeps. It leaves out how the run was carried out: its output,
// threads, checkpoints and temporary folder.
std::string to_stored_yaml(const Options& options);
// Throws Error, naming `file`.
Options from_stored_yaml(std::string_view yaml, const std::string& file);

struct OptionDifference {
  std::string key;
  std::string first;
  std::string second;
};

// The stored options in which two runs differ, apart from the paths of their files.
std::vector<OptionDifference> differences(const Options& first, const Options& second);

}  // namespace wordkiln
