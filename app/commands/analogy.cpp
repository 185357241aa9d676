#include "app/errors.h"
#include "app/search_command.h"

namespace wordkiln::app {
namespace {

constexpr size_t kGivenWords = 3;

Search analogy_of(const std::vector<std::string>& words) {
  return {fmt::format("{} {} {}", words[0], words[1], words[2]), {words[1], words[2]}, {words[0]}};
}

class Analogy final : public SearchCommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.model(model_path_);
    arguments.positionals("WORD", words_,
                          "Three words: A is to B as C is to the answer. Default: three on each "
                          "line of standard input.");
    declare_search(arguments);
  }

  void run(const Context& context) override {
    if (!words_.empty() && words_.size() != kGivenWords) {
      throw UsageError("analogy takes three words, such as `man king woman`, not {}",
                       words_.size());
    }
    open(context);
    if (!words_.empty()) return answer_arguments(std::vector{analogy_of(words_)}, context);
    const auto parse = [&](const Record& record, std::vector<Search>& questions) {
      const std::vector<std::string> words = words_in(record);
      if (words.size() == kGivenWords) {
        questions.push_back(analogy_of(words));
      } else if (!words.empty()) {
        context.warn(fmt::format("standard input:{}: expected three words, found {}", record.line,
                                 words.size()));
        questions.push_back({record.text});
      }
    };
    answer_input(parse, context);
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_analogy() { return std::make_unique<Analogy>(); }

}  // namespace wordkiln::app
