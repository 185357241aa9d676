#pragma once

#include <string>
#include <vector>

#include "wordkiln/base/export.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// One option as a user gave it, not yet parsed.
struct Setting {
  std::string key;
  std::vector<std::string> values;
  std::string origin;  // for messages: "wiki.yaml:3: dim"; it may be empty
  bool from_config = false;
};
using Settings = std::vector<Setting>;

// The settings in a YAML file, with relative paths made relative to its folder.
WORDKILN_EXPORT Settings read_config(const std::string& path);

// Parses one setting into its field.
WORDKILN_EXPORT void apply_setting(const Setting& setting, Options& options);

}  // namespace wordkiln
