#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>
#include "wordkiln/options.h"

namespace wordkiln::app {

// A positional argument or a flag, as data. The parser, help, the manual page and shell completion
// are all made from it.
struct Argument {
  enum class Takes { nothing, one, one_each_time, many };

  std::string names;        // "MODEL", or "-o,--output"
  std::string placeholder;  // for a flag's value: "N", "FILE"
  std::string help;
  Takes takes = Takes::one;
  // Called if the argument was given. A UsageError from it gets the flag's name in front.
  std::function<void(const std::vector<std::string>&)> assign;
  std::vector<std::string_view> choices;
  std::string section = "Options";
  bool required = false;
  std::string if_repeated;  // the error for two different values, where the last must not win

  bool positional() const { return names.front() != '-'; }
};

// Where a command declares what it takes. Each call binds a variable, whose value is the default.
// The result allows changes such as `arguments.text(...).required = true`.
class Arguments {
 public:
  // Required, unless changed.
  Argument& positional(std::string name, std::string& value, std::string help);
  // Any number; optional, unless changed.
  Argument& positionals(std::string name, std::vector<std::string>& values, std::string help);

  Argument& flag(std::string names, bool& value, std::string help);
  Argument& text(std::string names, std::string placeholder, std::string& value, std::string help);
  // The flag may be repeated, with one value each time.
  Argument& texts(std::string names, std::string placeholder, std::vector<std::string>& values,
                  std::string help);
  Argument& count(std::string names, size_t& value, size_t min, size_t max, std::string help);
  Argument& real(std::string names, double& value, double min, double max, std::string help);
  // Sets `value` to one of `choices`, which must be literals.
  Argument& choice(std::string names, std::string& value, std::vector<std::string_view> choices,
                   std::string help);
  Argument& add(Argument argument);

  void quiet(bool& value);
  // --threads; 0 stands for every CPU.
  void threads();
  size_t thread_count() const { return threads_; }
  // The positional MODEL, in any format.
  void model(std::string& path);
  // --encoding, --text-field and the other options for reading records.
  void reading(InputOptions& options, bool may_reply = false);
  // A flag for every option of the option list.
  void training(Settings& settings);
  // Leaves the whole command line after the command's name to the command.
  void unparsed(std::vector<std::string>& words) { unparsed_ = &words; }

  const std::vector<Argument>& list() const { return list_; }
  std::vector<std::string>* unparsed() const { return unparsed_; }

 private:
  std::vector<Argument> list_;
  size_t threads_ = 0;
  std::vector<std::string>* unparsed_ = nullptr;
};

}  // namespace wordkiln::app
