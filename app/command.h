#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "app/arguments.h"

namespace wordkiln::app {

// One command of the program, in a file of its own under commands/. Its members are its arguments.
class Command {
 public:
  virtual ~Command() = default;

  // Every command also gets --quiet and --help.
  virtual void declare(Arguments& arguments) = 0;
  // Results go through `print`, all else through the context. To fail, throw.
  virtual void run(const Context& context) = 0;

  // How messages from the library are to write an option.
  virtual KeySpelling key_spelling() const { return key_as_flag; }
};

struct CommandEntry {
  std::string_view name;
  std::unique_ptr<Command> (*make)();
  std::string_view summary;
  std::string_view example;  // what follows "wordkiln NAME"
  bool joins_ranks = false;  // under mpirun, before its arguments are read
};

// In the order of the help.
std::span<const CommandEntry> command_list();

}  // namespace wordkiln::app
