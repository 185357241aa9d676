// The only file that knows CLI11.

#include "app/command_line.h"

// These three must come in this order.
// clang-format off
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
// clang-format on

#include "app/errors.h"
#include "app/output.h"

namespace wordkiln::app {
namespace {

using Takes = Argument::Takes;

constexpr size_t kNameColumn = 30;
constexpr size_t kHelpColumn = 68;

// CLI11 gives a meaning to values such as "[CLS]", "++" and "". A NUL, which no argument can hold,
// is put after each value to keep it as typed.
std::string shielded(const std::string& word) {
  const bool is_flag = word.starts_with('-') && word.find('=') == std::string::npos;
  return is_flag ? word : word + '\0';
}

std::string unshielded(std::string word) {
  if (word.ends_with('\0')) word.pop_back();
  return word;
}

std::string wrapped(std::string text) {
  for (size_t start = 0; text.size() - start > kHelpColumn;) {
    const size_t space = text.rfind(' ', start + kHelpColumn);
    if (space == std::string::npos || space < start) break;
    text[space] = '\n';
    start = space + 1;
  }
  return text;
}

class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string usage) : usage_(std::move(usage)) {
    column_width(kNameColumn);
  }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return usage_;
  }
  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_type_name().empty() ? "" : " " + option->get_type_name();
  }

 private:
  std::string usage_;
};

CLI::Option* declare(CLI::App& parser, const Argument& argument) {
  CLI::Option* option = argument.takes == Takes::nothing ? parser.add_flag(argument.names)
                                                         : parser.add_option(argument.names);
  option->description(wrapped(argument.help))->required(argument.required);
  option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  if (argument.takes == Takes::many) option->expected(1, -1)->allow_extra_args();
  if (argument.positional()) return option;
  option->type_name(argument.placeholder + (argument.takes == Takes::many ? "..." : ""));
  return option->group(argument.section);
}

void refuse_leftovers(const CLI::App& parser, const CommandEntry& command) {
  std::vector<std::string> flags;
  for (const CLI::Option* option : parser.get_options()) {
    if (option->nonpositional()) flags.push_back(option->get_name());
  }
  for (const std::string& leftover : parser.remaining()) {
    const std::string word = unshielded(leftover);
    if (word == "--") continue;
    const bool is_flag = word.size() > 1 && word.starts_with('-');
    const std::vector<std::string_view> names(flags.begin(), flags.end());
    throw UsageError("{} {}{}; see `wordkiln {} --help`",
                     is_flag ? "unknown flag" : "unexpected argument", quote(word),
                     is_flag ? did_you_mean(word.substr(0, word.find('=')), names) : "",
                     command.name);
  }
}

void assign(const Argument& argument, const CLI::Option& option) {
  std::vector<std::string> values;
  for (const std::string& value : option.results()) {
    // CLI11 would take the next flag for a value that was forgotten.
    if (!argument.positional() && value.size() > 2 && value.starts_with("--") &&
        value.back() != 0) {
      throw UsageError("{}: needs a value, but {} follows it", option.get_name(), quote(value));
    }
    values.push_back(unshielded(value));
  }
  if (values.empty()) return;
  if (!argument.if_repeated.empty() && values.front() != values.back()) {
    throw UsageError("{}: {}", option.get_name(), argument.if_repeated);
  }
  // A repeated flag overrides itself, so that a script can append to a command line.
  if (argument.takes == Takes::one || argument.takes == Takes::nothing) values = {values.back()};
  parsing(option.get_name(), [&] { argument.assign(values); });
}

}  // namespace

std::string synopsis(const CommandEntry& command, const Arguments& arguments) {
  std::string line = fmt::format("wordkiln {}", command.name);
  if (arguments.unparsed() != nullptr) return line + " ARGUMENT...";
  for (const Argument& argument : arguments.list()) {
    if (!argument.positional() && !argument.required) continue;
    std::string part = argument.names.substr(0, argument.names.find(','));
    if (!argument.positional()) part += " " + argument.placeholder;
    if (argument.takes == Takes::many) part += "...";
    line += argument.required ? " " + part : " [" + part + "]";
  }
  return line + " [options]";
}

bool parse_command_line(const CommandEntry& command, const Arguments& arguments,
                        const std::vector<std::string>& words) {
  if (arguments.unparsed() != nullptr) {
    *arguments.unparsed() = words;
    return true;
  }
  CLI::App parser{std::string(command.summary)};
  parser.set_help_flag("-h,--help", "Print this help.");
  parser.allow_extras();
  parser.formatter(std::make_shared<HelpFormatter>(
      fmt::format("\nUsage: {}\nExample: wordkiln {} {}\n", synopsis(command, arguments),
                  command.name, command.example)));
  std::vector<const CLI::Option*> options;
  for (const Argument& argument : arguments.list()) options.push_back(declare(parser, argument));

  std::vector<std::string> reversed;
  std::transform(words.rbegin(), words.rend(), std::back_inserter(reversed), shielded);
  try {
    parser.parse(reversed);
  } catch (const CLI::CallForHelp&) {
    print(parser.help());
    return false;
  } catch (const CLI::ParseError& error) {
    refuse_leftovers(parser, command);
    throw UsageError("{}; usage: {}", error.what(), synopsis(command, arguments));
  }
  refuse_leftovers(parser, command);
  for (size_t i = 0; i < options.size(); ++i) assign(arguments.list()[i], *options[i]);
  return true;
}

}  // namespace wordkiln::app
