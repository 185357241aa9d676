#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include "wordkiln/options/settings.h"

namespace wordkiln {

// The settings in YAML text; `file` names it in messages.
Settings parse_config(const std::string& yaml, const std::string& file);

struct Option;
// An option's value as text, with its paths made absolute.
std::vector<std::string> portable_values(const Option& option, const Options& options);

// The options that are `wanted`, as a config that may be saved anywhere.
std::string to_yaml(const Options& options, const std::function<bool(const Option&)>& wanted);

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
