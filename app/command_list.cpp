#include "app/command.h"

namespace wordkiln::app {

std::unique_ptr<Command> make_manual();

std::span<const CommandEntry> command_list() {
  // clang-format off
  static constexpr CommandEntry kCommands[] = {
    {"manual", make_manual, "Print the manual page, bash completion or the table of options.",
     "man | man -l -"},
  };
  // clang-format on
  return kCommands;
}

}  // namespace wordkiln::app
