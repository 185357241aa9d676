#include "app/command.h"

namespace wordkiln::app {

std::unique_ptr<Command> make_eval();
std::unique_ptr<Command> make_similarity();
std::unique_ptr<Command> make_export();
std::unique_ptr<Command> make_info();
std::unique_ptr<Command> make_manual();

std::span<const CommandEntry> command_list() {
  // clang-format off
  static constexpr CommandEntry kCommands[] = {
    {"eval", make_eval, "Score a model on test files.",
     "wiki.wk questions-words.txt wordsim353.tsv"},
    {"similarity", make_similarity, "Print the cosine of two words.", "wiki.wk cat dog"},
    {"export", make_export, "Write a model in another program's format.",
     "wiki.wk wiki.bin --format word2vec"},
    {"info", make_info, "Describe a model and how it was trained.", "wiki.wk"},
    {"manual", make_manual, "Print the manual page, bash completion or the table of options.",
     "man | man -l -"},
  };
  // clang-format on
  return kCommands;
}

}  // namespace wordkiln::app
