#include <array>

#include "app/drop_in/fasttext.h"
#include "app/drop_in/fasttext_lines.h"
#include "app/drop_in/number_text.h"
#include "app/model_arguments.h"
#include "app/output.h"
#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/formats/model_file.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/model/fasttext_predictor.h"
#include "wordkiln/model/neighbors.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln::app::fasttext {
namespace {

constexpr size_t kUsualNeighbors = 10;

void process_input(const Call& call, size_t threads,
                   const std::function<std::unique_ptr<RecordWorker>()>& make_worker) {
  process_lines(std::string(kStandardStream), threads, call.progress, make_worker);
}

void append_named_vector(std::string& out, std::string_view name, std::span<const float> vector) {
  append_tsv(out, name);
  append_vector_line(out += ' ', vector, kFiveDigits);
}

class WordPrinter final : public LineWorker {
 public:
  explicit WordPrinter(const WordVectors& vectors)
      : LineWorker(false), vectors_(vectors), vector_(vectors.dim()) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    for (const std::string_view word : tokens) {
      vectors_.lookup(word, vector_);
      append_named_vector(out_, word, vector_);
    }
  }

  const WordVectors& vectors_;
  std::vector<float> vector_;
};

class SentencePrinter final : public LineWorker {
 public:
  explicit SentencePrinter(const WordVectors& vectors)
      : LineWorker(false), vectors_(vectors), vector_(vectors.dim()) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    record_.tokens.assign(tokens.begin(), tokens.end());
    vectors_.sentence_vector(record_, vector_);
    append_vector_line(out_, vector_, kFiveDigits);
  }

  const WordVectors& vectors_;
  Record record_;
  std::vector<float> vector_;
};

class HiddenPrinter final : public LineWorker {
 public:
  explicit HiddenPrinter(FastTextPredictor predictor)
      : LineWorker(true), predictor_(std::move(predictor)) {}

 private:
  void take(std::span<const std::string_view> tokens, bool ends_line) override {
    predictor_.encode(tokens, ends_line);
    append_vector_line(out_, predictor_.hidden(), kFiveDigits);
  }

  FastTextPredictor predictor_;
};

// Prompts for one word for each of `signs`, and prints the neighbours of their signed sum.
class Searcher final : public LineWorker {
 public:
  Searcher(const WordVectors& vectors, const NeighborSearch& search, size_t k,
           std::span<const float> signs, std::string_view prompt)
      : LineWorker(false),
        vectors_(vectors),
        search_(search),
        k_(k),
        signs_(signs),
        prompt_(prompt),
        direction_(vectors.dim()) {}

 private:
  void take(std::span<const std::string_view> tokens, bool /*ends_line*/) override {
    std::vector<float> vector(vectors_.dim());
    for (const std::string_view word : tokens) {
      vectors_.lookup(word, vector);
      normalize(vector);
      for (size_t i = 0; i < vector.size(); ++i) direction_[i] += signs_[given_.size()] * vector[i];
      given_.push_back(vectors_.find(word));
      if (given_.size() == signs_.size()) answer();
    }
  }

  void answer() {
    Queries queries(vectors_.dim());
    queries.add(direction_, given_);
    const std::vector<Neighbors> answers = search_.nearest(queries, k_);
    for (const auto [id, cosine] : answers[0]) {
      append_tsv(out_, vectors_.words()[id]);
      append_number(out_ += ' ', cosine, kSixDigits);
      out_ += '\n';
    }
    out_ += prompt_;
    direction_.assign(vectors_.dim(), 0);
    given_.clear();
  }

  const WordVectors& vectors_;
  const NeighborSearch& search_;
  size_t k_;
  std::span<const float> signs_;
  std::string_view prompt_;
  std::vector<float> direction_;
  std::vector<uint32_t> given_;
};

void search(const Call& call, std::span<const float> signs, std::string_view prompt) {
  const size_t k = call.k(1, kUsualNeighbors);
  const Model model = load_model(call.words[0]);
  const WordVectors vectors = vectors_of(model, call.words[0]);
  const NeighborSearch among_all(vectors, vectors.size(), 0);
  print(prompt);
  flush_output();
  // One worker, because a query may run over several lines.
  process_input(call, 1, [&] {
    return std::make_unique<Searcher>(vectors, among_all, std::min(k, vectors.size()), signs,
                                      prompt);
  });
}

// In the order of `append_ngram_buckets`.
std::vector<std::string> ngrams_of(std::string_view word, LengthRange lengths) {
  const std::string marked = fmt::format("<{}>", word);
  std::vector<size_t> starts;
  for (size_t at = 0; at <= marked.size(); ++at) {
    if (!is_utf8_continuation(marked[at])) starts.push_back(at);
  }
  std::vector<std::string> ngrams;
  for (size_t first = 0; word != kEndOfLine && first < starts.size(); ++first) {
    for (size_t end = first + lengths.min; end <= std::min(first + lengths.max, starts.size() - 1);
         ++end) {
      const bool lone_mark = end == first + 1 && (first == 0 || end + 1 == starts.size());
      if (!lone_mark) ngrams.push_back(marked.substr(starts[first], starts[end] - starts[first]));
    }
  }
  return ngrams;
}

}  // namespace

void print_word_vectors(const Call& call) {
  const Model model = load_model(call.words[0]);
  const WordVectors vectors = vectors_of(model, call.words[0]);
  process_input(call, 0, [&] { return std::make_unique<WordPrinter>(vectors); });
}

void print_sentence_vectors(const Call& call) {
  const Model model = load_model(call.words[0]);
  if (is_fasttext_classifier(model.options)) {
    const FastTextPredictor predictor(model);
    return process_input(call, 0, [&] { return std::make_unique<HiddenPrinter>(predictor); });
  }
  const WordVectors vectors = vectors_of(model, call.words[0]);
  process_input(call, 0, [&] { return std::make_unique<SentencePrinter>(vectors); });
}

void print_ngrams(const Call& call) {
  const Model model = load_model(call.words[0]);
  const WeightTable table(model, kInputTable);
  const SubwordIndex index(model, table.rows());
  const auto print_row = [&](std::string_view name, uint32_t row) {
    std::vector<float> vector(table.cols());
    if (row != SubwordIndex::kNoRow) table.copy_row(row, vector.data());
    std::string line;
    append_named_vector(line, name, vector);
    print(line);
  };
  const std::string& word = call.words[1];
  if (const uint32_t id = model.words.find(word); id != Vocabulary::kAbsent) print_row(word, id);
  if (index.buckets() == 0 || model.options.char_ngrams.max == 0) return;
  for (const std::string& ngram : ngrams_of(word, model.options.char_ngrams)) {
    print_row(ngram, index.row_of(fasttext_hash(ngram) % index.buckets()));
  }
}

void nearest_neighbors(const Call& call) { search(call, std::array{1.0F}, "Query word? "); }

void analogies(const Call& call) {
  print(fmt::format("Loading model {}\n", printable(call.words[0])));
  search(call, std::array{1.0F, -1.0F, 1.0F}, "Query triplet (A - B + C)? ");
}

}  // namespace wordkiln::app::fasttext
