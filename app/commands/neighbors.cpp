#include "app/errors.h"
#include "app/search_command.h"
#include "app/vector_arguments.h"

namespace wordkiln::app {
namespace {

class NeighborsCommand final : public SearchCommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("WORD", words_, "Words to look up. Default: those on standard input.");
    arguments.flag("--all", all_, "Give the neighbours of every word of the model.");
    arguments.texts("--plus", "WORD", plus_, "Add this word to each query. May be repeated.");
    arguments.texts("--minus", "WORD", minus_, "Take this word from each query. May be repeated.");
    declare_ranking(arguments, by_, "cosine");
    declare_table(arguments, table_);
    declare_search(arguments);
  }

  void run(const Context& context) override {
    const bool has_words = !words_.empty() || !plus_.empty() || !minus_.empty();
    if (all_ && has_words) throw UsageError("--all goes with no WORD, --plus or --minus");
    open(context);
    if (all_) return answer_all_words(context);
    if (!has_words) {
      const auto parse = [&](const Record& record, std::vector<Search>& questions) {
        for (const std::string& word : words_in(record)) questions.push_back({word, {word}});
      };
      return answer_input(parse, context);
    }
    std::vector<Search> questions;
    for (const std::string& word : words_) questions.push_back(shifted({word}));
    if (words_.empty()) questions.push_back(shifted({}));
    answer_arguments(questions, context);
  }

 private:
  Search shifted(std::vector<std::string> words) const {
    words.insert(words.end(), plus_.begin(), plus_.end());
    std::string title;
    for (const std::string& word : words) title += (title.empty() ? "" : " + ") + word;
    for (const std::string& word : minus_) title += (title.empty() ? "- " : " - ") + word;
    return {title, std::move(words), minus_};
  }

  std::vector<std::string> words_;
  std::vector<std::string> plus_;
  std::vector<std::string> minus_;
  bool all_ = false;
};

}  // namespace

std::unique_ptr<Command> make_neighbors() { return std::make_unique<NeighborsCommand>(); }

}  // namespace wordkiln::app
