#include <array>

#include "app/drop_in/fasttext.h"
#include "app/drop_in/fasttext_lines.h"
#include "app/errors.h"
#include "app/number_text.h"
#include "app/output.h"
#include "wordkiln/fasttext.h"
#include "wordkiln/vectors.h"

namespace wordkiln::app::fasttext {
namespace {

constexpr size_t kUsualNeighbors = 10;

void append_named_vector(std::string& out, std::string_view name, std::span<const float> vector) {
  append_name(out, name);
  append_vector_line(out += ' ', vector, kFiveDigits);
}

class WordPrinter final : public LineWorker {
 public:
  explicit WordPrinter(const Vectors& vectors)
      : LineWorker(false), vectors_(vectors), vector_(vectors.dim()) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    for (const std::string_view word : tokens) {
      vectors_.lookup(word, vector_);
      append_named_vector(out_, word, vector_);
    }
  }

  const Vectors& vectors_;
  std::vector<float> vector_;
};

class SentencePrinter final : public LineWorker {
 public:
  explicit SentencePrinter(Embedder embedder) : LineWorker(false), embed_(std::move(embedder)) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    record_.tokens.assign(tokens.begin(), tokens.end());
    append_vector_line(out_, embed_(record_), kFiveDigits);
  }

  Embedder embed_;
  Record record_;
};

class HiddenPrinter final : public LineWorker {
 public:
  explicit HiddenPrinter(const FastTextClassifier& predictor)
      : LineWorker(true), predictor_(predictor) {}

 private:
  void take(std::span<const std::string_view> tokens, bool ends_line) override {
    predictor_.encode(tokens, ends_line);
    append_vector_line(out_, predictor_.hidden(), kFiveDigits);
  }

  FastTextClassifier predictor_;
};

// Prompts for one word for each of `signs`, and prints the neighbours of their signed sum.
class Searcher final : public LineWorker {
 public:
  Searcher(const Vectors& vectors, const NearestWords& search, size_t k,
           std::span<const float> signs, std::string_view prompt)
      : LineWorker(false),
        vectors_(vectors),
        search_(search),
        k_(k),
        signs_(signs),
        prompt_(prompt) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    for (const std::string_view word : tokens) {
      query_.push_back({std::string(word), signs_[query_.size()]});
      if (query_.size() == signs_.size()) answer();
    }
  }

  void answer() {
    const std::vector<Neighbors> answers = search_.find({&query_, 1}, k_);
    for (const auto [id, cosine] : answers[0]) {
      append_name(out_, vectors_.words()[id]);
      append_number(out_ += ' ', cosine, kSixDigits);
      out_ += '\n';
    }
    out_ += prompt_;
    query_.clear();
  }

  const Vectors& vectors_;
  const NearestWords& search_;
  size_t k_;
  std::span<const float> signs_;
  std::string_view prompt_;
  Query query_;
};

void search(const Call& call, std::span<const float> signs, std::string_view prompt) {
  const size_t k = call.k(1, kUsualNeighbors);
  const TrainedModel model(call.words[0]);
  const Vectors vectors(model);
  const NearestWords among_all(vectors);
  print(prompt);
  flush_output();
  // One worker, because a query may run over several lines.
  process_lines("-", {.progress = call.context.progress, .threads = 1},
                [&] { return std::make_unique<Searcher>(vectors, among_all, k, signs, prompt); });
}

}  // namespace

void print_word_vectors(const Call& call) {
  const TrainedModel model(call.words[0]);
  const Vectors vectors(model);
  process_lines("-", call.context, [&] { return std::make_unique<WordPrinter>(vectors); });
}

void print_sentence_vectors(const Call& call) {
  const TrainedModel model(call.words[0]);
  if (is_fasttext_classifier(model)) {
    const FastTextClassifier predictor(model);
    return process_lines("-", call.context,
                         [&] { return std::make_unique<HiddenPrinter>(predictor); });
  }
  const Embedder embedder = make_embedder(model);
  process_lines("-", call.context, [&] { return std::make_unique<SentencePrinter>(embedder); });
}

void print_ngrams(const Call& call) {
  const FastTextTables tables{TrainedModel(call.words[0])};
  for (const auto& [text, row] : tables.subwords(call.words[1])) {
    std::vector<float> vector(tables.dim());
    if (row) tables.copy_input_row(*row, vector.data());
    std::string line;
    append_named_vector(line, text, vector);
    print(line);
  }
}

void nearest_neighbors(const Call& call) { search(call, std::array{1.0F}, "Query word? "); }

void analogies(const Call& call) {
  print(fmt::format("Loading model {}\n", printable(call.words[0])));
  search(call, std::array{1.0F, -1.0F, 1.0F}, "Query triplet (A - B + C)? ");
}

}  // namespace wordkiln::app::fasttext
