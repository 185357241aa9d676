#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <new>

#include "app/command.h"
#include "app/command_line.h"
#include "app/errors.h"
#include "app/output.h"
#include "app/signals.h"
#include "app/terminal.h"

namespace wordkiln::app {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

// glibc reserves 64 MB of address space for each thread's heap, for as long as any is left.
void spare_address_space() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) mallopt(M_ARENA_MAX, 1);
}

void print_overview() {
  print(WORDKILN_DESCRIPTION ".\n\nUsage: wordkiln COMMAND [arguments]\n\nCommands:\n");
  for (const CommandEntry& command : command_list()) {
    print(fmt::format("  {:<12}{}\n", command.name, command.summary));
  }
  print("\n`wordkiln COMMAND --help` describes one; `wordkiln --version` names this build.\n");
}

void print_version() {
  print(fmt::format("wordkiln {}\ninstruction set: {}\n", version(), instruction_set()));
}

const CommandEntry& find_command(std::string_view name) {
  std::vector<std::string_view> names;
  for (const CommandEntry& command : command_list()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageError("unknown command {}{}; `wordkiln --help` lists the commands", quote(name),
                   did_you_mean(name, names));
}

void parse_and_run(const CommandEntry& entry, const std::vector<std::string>& words,
                   Terminal& terminal, const Cluster& cluster = {}) {
  const auto command = entry.make();
  Arguments arguments;
  bool quiet = false;
  command->declare(arguments);
  arguments.quiet(quiet);
  if (!parse_command_line(entry, arguments, words)) return;
  if (quiet) terminal.set_quiet();
  terminal.set_spelling(command->key_spelling());
  instruction_set();  // refuses a wrong WORDKILN_ISA before any work is done
  command->run({.progress = &terminal, .threads = arguments.thread_count(), .cluster = cluster});
}

void run_command(const CommandEntry& entry, const std::vector<std::string>& words,
                 Terminal& terminal) {
  if (!entry.joins_ranks) return parse_and_run(entry, words, terminal);
  Cluster::run_together([&](const Cluster& cluster) {
    if (cluster.rank() > 0) terminal.set_silent();
    parse_and_run(entry, words, terminal, cluster);
  });
}

void run(std::string_view program, std::vector<std::string> words, Terminal& terminal) {
  program.remove_prefix(program.rfind('/') + 1);
  if (program == "fasttext" || program == "word2vec") {
    return run_command(find_command(program), words, terminal);
  }
  if (words.empty()) {
    print_overview();
    flush_output();
    throw UsageError("no command was given");
  }
  const std::string name = words.front();
  words.erase(words.begin());
  if (name == "--version") return print_version();
  if (name != "--help" && name != "-h" && name != "help") {
    return run_command(find_command(name), words, terminal);
  }
  if (words.empty()) return print_overview();
  run_command(find_command(words.front()), {"--help"}, terminal);
}

}  // namespace
}  // namespace wordkiln::app

int main(int argc, char** argv) {
  using namespace wordkiln;
  app::spare_address_space();
  app::handle_signals();
  app::Terminal terminal;
  try {
    app::run(argv[0], {argv + 1, argv + argc}, terminal);
    app::flush_output();
    return 0;
  } catch (const Exception& error) {
    if (error.kind() == ErrorKind::interrupted) {
      terminal.warn(error.marked());
      return std::max(app::deferred_exit_status(), app::kFailure);
    }
    terminal.error(error.marked());
    if (error.kind() == ErrorKind::usage) return app::kWrongUsage;
  } catch (const std::bad_alloc&) {
    terminal.error("out of memory; use fewer threads, a smaller model or a larger memory limit");
  } catch (const std::exception& error) {
    terminal.error(error.what());
  }
  return app::kFailure;
}
