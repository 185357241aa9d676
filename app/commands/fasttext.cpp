#include "app/drop_in/fasttext.h"

#include "app/command.h"
#include "app/errors.h"
#include "app/output.h"

namespace wordkiln::app {
namespace fasttext {

size_t Call::k(size_t position, size_t fallback) const {
  if (position >= words.size()) return fallback;
  if (words[position] == "-1") return SIZE_MAX;
  return parsing("K", [&] { return parse_count(words[position], 1, INT32_MAX); });
}

namespace {

constexpr size_t kAnyNumber = SIZE_MAX;
constexpr std::string_view kTrainingArguments = "-input FILE -output PREFIX [FLAG...]";
constexpr std::string_view kLabellingArguments = "MODEL FILE [K [THRESHOLD]]";

struct Subcommand {
  std::string_view name;
  void (*run)(const Call&);
  std::string_view arguments;
  size_t fewest;
  size_t most;
  std::string_view summary;
};

// clang-format off
constexpr Subcommand kSubcommands[] = {
  {"supervised", train, kTrainingArguments, 1, kAnyNumber, "Train a classifier."},
  {"skipgram", train, kTrainingArguments, 1, kAnyNumber, "Train word vectors by skip-gram."},
  {"cbow", train, kTrainingArguments, 1, kAnyNumber, "Train word vectors by CBOW."},
  {"quantize", quantize_classifier, "-output PREFIX [FLAG...]", 1, kAnyNumber,
   "Make PREFIX.ftz from PREFIX.bin."},
  {"test", test, kLabellingArguments, 2, 4, "Print a classifier's precision and recall."},
  {"test-label", test, kLabellingArguments, 2, 4, "Print them for each label too."},
  {"predict", predict, kLabellingArguments, 2, 4, "Print the likeliest labels of each line."},
  {"predict-prob", predict, kLabellingArguments, 2, 4, "Print their probabilities too."},
  {"print-word-vectors", print_word_vectors, "MODEL", 1, 1,
   "Print the vector of each word on standard input."},
  {"print-sentence-vectors", print_sentence_vectors, "MODEL", 1, 1,
   "Print the vector of each line on standard input."},
  {"print-ngrams", print_ngrams, "MODEL WORD", 2, 2, "Print the rows that make a word's vector."},
  {"nn", nearest_neighbors, "MODEL [K]", 1, 2, "Print the neighbours of each word typed."},
  {"analogies", analogies, "MODEL [K]", 1, 2, "Print the words nearest to A - B + C."},
  {"dump", dump, "MODEL args|dict|input|output", 2, 2, "Print a part of a model."},
};
// clang-format on

void print_overview() {
  print("Takes fastText's command line, and reads and writes its files.\n\n");
  print("Usage: wordkiln fasttext COMMAND [arguments]\n\nCommands:\n");
  for (const Subcommand& command : kSubcommands) {
    print(fmt::format("  {:<24}{}\n", command.name, command.summary));
  }
  print("\n`wordkiln fasttext COMMAND -h` describes one.\n");
}

std::string usage_of(const Subcommand& command) {
  return fmt::format("wordkiln fasttext {} {}", command.name, command.arguments);
}

void print_help(const Subcommand& command) {
  print(fmt::format("{}\n\nUsage: {}\n", command.summary, usage_of(command)));
  if (command.most == kAnyNumber) print("\nFlags:\n" + describe_flags(training_flags()));
}

const Subcommand& find_subcommand(std::string_view name) {
  std::vector<std::string_view> names;
  for (const Subcommand& command : kSubcommands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw UsageError("fasttext has no command {}{}; -h lists them", quote(name),
                   did_you_mean(name, names));
}

class FastText final : public Command {
 public:
  void declare(Arguments& arguments) override { arguments.unparsed(words_); }

  KeySpelling key_spelling() const override {
    return spelling_by(training_flags(), {{"buckets", "-bucket"},
                                          {"loss", "-loss"},
                                          {"label_prefix", "-label"},
                                          {"time", "-autotune-duration"}});
  }

  void run(const Context& context) override {
    if (words_.empty()) {
      print_overview();
      flush_output();
      throw UsageError("no command was given");
    }
    if (asks_for_help({words_.data(), 1})) return print_overview();
    const Subcommand& command = find_subcommand(words_[0]);
    const auto arguments = std::span<const std::string>(words_).subspan(1);
    if (asks_for_help(arguments)) return print_help(command);
    if (arguments.size() < command.fewest || arguments.size() > command.most) {
      throw UsageError("usage: {}; -h says more", usage_of(command));
    }
    command.run({command.name, arguments, context});
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace
}  // namespace fasttext

std::unique_ptr<Command> make_fasttext() { return std::make_unique<fasttext::FastText>(); }

}  // namespace wordkiln::app
