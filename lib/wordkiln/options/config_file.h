#pragma once

#include <string>

namespace wordkiln {

// The YAML in a user's file. Throws UsageError if that is missing, or too large to be a config.
std::string read_config_text(const std::string& path);

// What a path in the file `config` means from here.
std::string path_from_config(const std::string& value, const std::string& config);

}  // namespace wordkiln
