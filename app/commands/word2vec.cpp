#include <algorithm>
#include <numeric>

#include "app/command.h"
#include "app/drop_in/dash_flags.h"
#include "app/errors.h"
#include "app/launcher.h"
#include "app/number_text.h"
#include "app/output.h"
#include "wordkiln/train.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app {
namespace {

// clang-format off
constexpr DashFlag kFlags[] = {
  {"-train", "FILE", "", "The text to train on."},
  {"-output", "FILE", "", "Where to write the vectors or the classes."},
  {"-cbow", "0|1", "1", "1 for CBOW, 0 for skip-gram."},
  {"-size", "N", "100", "The length of a vector.", "dim"},
  {"-window", "N", "5", "How far the context reaches.", "window"},
  {"-sample", "X", "1e-3", "Skip words above this share of the text at random.", "subsample"},
  {"-hs", "0|1", "0", "1 for the hierarchical softmax, which needs -negative 0."},
  {"-negative", "N", "5", "Negatives for each target.", "negatives"},
  {"-threads", "N", "12", "The most threads to use.", "threads"},
  {"-iter", "N", "5", "Passes over the text.", "epochs"},
  {"-min-count", "N", "5", "Leave out rarer words.", "min_count"},
  {"-alpha", "X", "0.05", "The learning rate; 0.025 for skip-gram.", "lr"},
  {"-classes", "N", "0", "Write each word's class, of N found by k-means, not its vector."},
  {"-debug", "N", "2", "0 is silent, and 1 shows no progress."},
  {"-binary", "0|1", "0", "1 writes the vectors as binary floats."},
  {"-save-vocab", "FILE", "", "Write each word and its count."},
  {"-read-vocab", "FILE", "", "Not supported."},
};
// clang-format on

Options options_of(DashFlags& flags) {
  if (flags.given("-read-vocab")) {
    throw UsageError(
        "-read-vocab is not supported; leave it out, and -train gives the counts at no cost");
  }
  Options options;
  options.model = flags.count("-cbow", 0) > 0 ? "cbow" : "skipgram";
  if (options.model == "skipgram") flags.set_fallback("-alpha", "0.025");
  flags.apply(options);
  options.input = {flags.required("-train")};
  options.reading = raw_text();
  options.tokenizer = TokenizerKind::ascii;
  options.compatible = Compatibility::fasttext;  // which gives the vocabulary its </s>
  options.threads = useful_threads(options.threads);
  const bool hierarchical = flags.count("-hs", 0) > 0;
  if (hierarchical && options.negatives > 0) {
    throw UsageError("-hs 1 together with -negative {} is not supported; give -negative 0 or -hs 0",
                     options.negatives);
  }
  if (!hierarchical && options.negatives == 0) {
    throw UsageError("-negative 0 with -hs 0 would train nothing; raise one of them");
  }
  if (hierarchical) options.loss = LossKind::hsigmoid;
  return options;
}

// word2vec puts the end of a line first.
std::vector<uint32_t> file_order(const Vocabulary& words) {
  std::vector<uint32_t> ids(words.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::stable_partition(ids.begin(), ids.end(),
                        [&](uint32_t id) { return words[id] == kEndOfLine; });
  return ids;
}

// A line for each word and its number.
template <class Numbers>
void write_numbers(const Vocabulary& words, const Numbers& numbers, const std::string& path) {
  const std::vector<uint32_t> ids = file_order(words);
  write_file(path, "", ids.size(),
             [&](size_t index, std::string& out) {
               out += fmt::format("{} {}\n", words[ids[index]], numbers[ids[index]]);
             },
             {.threads = 1});
}

void write_vocabulary(const Vocabulary& words, const std::string& path) {
  write_numbers(words, words.counts(), path);
}

void write_vectors(const Vectors& vectors, bool binary, const std::string& path,
                   const Context& context) {
  const std::vector<uint32_t> ids = file_order(vectors.words());
  const auto append = [&](size_t index, std::string& out) {
    std::vector<float> vector(vectors.dim());
    vectors.copy_vector(ids[index], vector);
    out.append(vectors.words()[ids[index]]) += ' ';
    if (!binary) return append_vector_line(out, vector, kSixDecimals);
    out.append(reinterpret_cast<const char*>(vector.data()), vector.size() * sizeof(float)) += '\n';
  };
  write_file(path, fmt::format("{} {}\n", ids.size(), vectors.dim()), ids.size(), append, context);
}

class Word2vec final : public Command {
 public:
  void declare(Arguments& arguments) override { arguments.unparsed(words_); }

  KeySpelling key_spelling() const override { return spelling_by(kFlags, {}); }

  void run(const Context& terminal) override {
    if (words_.empty() || asks_for_help(words_)) {
      print("Takes word2vec's command line, and writes its files.\n\n");
      print("Usage: wordkiln word2vec -train FILE -output FILE [FLAG...]\n\nFlags:\n");
      return print(describe_flags(kFlags));
    }
    DashFlags flags(kFlags, words_);
    const Options options = options_of(flags);
    const size_t classes = flags.count("-classes", 0);
    const bool binary = flags.count("-binary", 0) > 0;
    const std::string vocabulary = flags.text("-save-vocab");
    const std::string output =
        vocabulary.empty() ? flags.required("-output") : flags.text("-output");
    for (const std::string& path : {vocabulary, output}) {
      if (!path.empty()) check_writable(path, options.input);
    }

    Verbosity verbosity(terminal, flags.count("-debug", 0));
    const Context context = verbosity.context(options.threads);
    if (output.empty()) return write_vocabulary(count_words({}, options, context), vocabulary);
    claim_output(output, context);
    const Vectors vectors(train({}, options, context));
    if (!vocabulary.empty()) write_vocabulary(vectors.words(), vocabulary);
    if (classes > 0)
      return write_numbers(vectors.words(), vectors.classes(classes, context), output);
    write_vectors(vectors, binary, output, context);
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_word2vec() { return std::make_unique<Word2vec>(); }

}  // namespace wordkiln::app
