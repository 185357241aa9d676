#pragma once

#include <string>
#include <vector>

#include "app/command.h"

namespace wordkiln::app {

// Assigns `words`, which follow the command's name, to its arguments. Returns false if they asked
// for help, which it has then printed. Throws UsageError.
bool parse_command_line(const CommandEntry& command, const Arguments& arguments,
                        const std::vector<std::string>& words);

// "wordkiln predict MODEL [FILE...] [options]".
std::string synopsis(const CommandEntry& command, const Arguments& arguments);

}  // namespace wordkiln::app
