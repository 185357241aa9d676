#include "app/command.h"
#include "app/command_line.h"
#include "app/errors.h"
#include "app/output.h"

namespace wordkiln::app {
namespace {

constexpr const char* kOptionsIntroduction = R"(# Options

<!-- Made by `wordkiln manual options > docs/options.md` from lib/wordkiln/options/option_list.cpp. -->

These are the options of `train` and `tune`. The key `min_count` in a config is the flag
`--min-count`. [Configs and the command line](command-line.md) says how they combine.
)";

constexpr const char* kManPageEnd = R"(.SH ENVIRONMENT
.TP
.B WORDKILN_ISA
Forces an instruction set. \fBwordkiln \-\-version\fR shows the one in use.
.TP
.B NO_COLOR
Turns colour off.
.SH EXIT STATUS
0 for success, 1 for bad data or a failed run, 2 for a wrong command line or config,
and 130 and 143 after SIGINT and SIGTERM.
)";

constexpr const char* kCompletionEnd = R"(  esac
  if [[ -n $words ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  fi
}
complete -o default -F _wordkiln wordkiln
)";

using Visit = std::function<void(const CommandEntry&, const Arguments&)>;

void for_each_command(const Visit& visit) {
  for (const CommandEntry& entry : command_list()) {
    const auto command = entry.make();
    Arguments arguments;
    bool quiet = false;
    command->declare(arguments);
    if (arguments.unparsed() == nullptr) arguments.quiet(quiet);
    visit(entry, arguments);
  }
}

std::string replaced(std::string_view text, char from, std::string_view to) {
  std::string result;
  for (const char& c : text) result += c == from ? to : std::string_view(&c, 1);
  return result;
}

void print_options_page() {
  print(kOptionsIntroduction);
  std::string_view section;
  for (const OptionInfo& option : describe_options()) {
    if (option.section != section) {
      section = option.section;
      print(fmt::format("\n## {}\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n",
                        section));
    }

    std::string values = option.accepts.empty() ? option.placeholder : option.accepts;
    if (option.shape == OptionInfo::Shape::list) values += ", or a list";
    const std::string& scope = option.scope;
    print(fmt::format("| `{}` | {} | {} | {}{}{} |\n", option.key, values, option.usual,
                      option.help, scope.empty() ? "" : " ", scope));
  }
}

// The leading mark keeps a line that starts with a dot from being a request.
std::string roff(std::string_view text) {
  return "\\&" + replaced(replaced(text, '\\', "\\e"), '-', "\\-");
}

void print_man_page() {
  print(".TH WORDKILN 1 \"\" \"wordkiln " + std::string(version()) + "\"\n.SH NAME\nwordkiln \\- " +
        roff(WORDKILN_DESCRIPTION) + "\n.SH SYNOPSIS\n.B wordkiln\nCOMMAND [arguments]\n" +
        ".SH COMMANDS\n");
  for_each_command([](const CommandEntry& command, const Arguments& arguments) {
    print(fmt::format(".SS {}\n{}\n.PP\nExample: wordkiln {} {}\n",
                      roff(synopsis(command, arguments)), roff(command.summary), command.name,
                      roff(command.example)));
    for (const Argument& argument : arguments.list()) {
      print(fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n",
                        roff(replaced(argument.names, ',', ", ")), roff(argument.placeholder),
                        roff(argument.help)));
    }
  });
  print(kManPageEnd);
}

// Patterns match "COMMAND PREVIOUS CURRENT". What matches none is completed as a file.
void print_bash_completion() {
  print("_wordkiln() {\n  local word=${COMP_WORDS[COMP_CWORD]} words=\n");
  print("  case \"$COMP_CWORD ${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]} $word\" in\n");
  std::string names = "--help --version";
  for (const CommandEntry& command : command_list()) names += fmt::format(" {}", command.name);
  print(fmt::format("    '1 '*) words='{}' ;;\n", names));
  for_each_command([](const CommandEntry& command, const Arguments& arguments) {
    std::string flags = "--help";
    for (const Argument& argument : arguments.list()) {
      if (argument.positional()) continue;
      const std::string flag = argument.names.substr(argument.names.rfind(',') + 1);
      flags += " " + flag;
      if (argument.choices.empty()) continue;
      print(fmt::format("    *' {} {} '*) words='{}' ;;\n", command.name, flag,
                        replaced(join_names(argument.choices), ',', "")));
    }
    print(fmt::format("    *' {} '*' -'*) words='{}' ;;\n", command.name, flags));
  });
  print(kCompletionEnd);
}

class Manual final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.choice("FORM", form_, {"man", "bash", "options"}, "What to print.").required = true;
  }

  void run(const Context& /*context*/) override {
    if (form_ == "man") print_man_page();
    if (form_ == "bash") print_bash_completion();
    if (form_ == "options") print_options_page();
  }

 private:
  std::string form_;
};

}  // namespace

std::unique_ptr<Command> make_manual() { return std::make_unique<Manual>(); }

}  // namespace wordkiln::app
