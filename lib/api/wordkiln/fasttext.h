// What a stand-in for fastText needs, beyond the other headers.

#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/fasttext/header.h"
#include "wordkiln/model/predictor.h"
#include "wordkiln/options/options.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

class FastTextPredictor;

// Options that read lines and draw negatives as fastText does, for `kind`: "skipgram", "cbow" or
// "classifier". A stand-in lays its arguments over them.
WORDKILN_EXPORT Options fasttext_options(std::string_view kind);

// Whether it is a classifier with fastText's features, and so predicts as fastText does.
WORDKILN_EXPORT bool is_fasttext_classifier(const TrainedModel& model);
// What fastText writes before each of the model's labels.
WORDKILN_EXPORT std::string_view label_prefix(const TrainedModel& model);
// Throws if fastText's format cannot hold the model.
WORDKILN_EXPORT FastTextHeader fasttext_header(const TrainedModel& model);

struct Subword {
  std::string text;
  std::optional<uint32_t> row;  // of the input table, unless it was pruned away
};

// A model's tables with the rows that its fastText file would have: one for each word, and then one
// for each bucket that pruning has left. It keeps the model alive, and threads may share it.
class WORDKILN_EXPORT FastTextTables {
 public:
  // Throws if fastText's format cannot hold the model.
  explicit FastTextTables(const TrainedModel& model);

  size_t dim() const;
  size_t input_rows() const;
  size_t output_rows() const;
  bool is_quantized() const;

  // Each `out` has `dim()` entries.
  void copy_input_row(size_t id, float* out) const;
  void copy_output_row(size_t id, float* out) const;
  // The mean of the rows of `subwords`.
  void copy_word_vector(std::string_view word, float* out) const;

  // The word itself, if the model has it, and then its character n-grams.
  std::vector<Subword> subwords(std::string_view word) const;
  // The input row that an n-gram is hashed to, if there is one.
  std::optional<uint32_t> row_of_ngram(std::string_view ngram) const;

  // The model with a copy of these tables, which may have another width, in place of its own.
  TrainedModel replaced(MatrixView<const float> input, MatrixView<const float> output) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

// The predictions of line i end at ends[i].
struct RankedLines {
  std::vector<Prediction> predictions;
  std::vector<size_t> ends;
};

// A fastText classifier, step by step. Each thread needs its own copy, and the model must last.
class WORDKILN_EXPORT FastTextClassifier {
 public:
  explicit FastTextClassifier(const TrainedModel& model);
  FastTextClassifier(const FastTextClassifier& other);
  ~FastTextClassifier();

  // Takes the tokens up to the first `</s>`, which is added unless `ends_line` is false. False if
  // they have no rows, and then no label is predicted.
  bool encode(std::span<const std::string_view> tokens, bool ends_line = true);
  bool encode_line(std::string_view line, bool ends_line = true);
  // These are about the tokens last encoded.
  std::span<const float> hidden() const;
  void rank(size_t k, float threshold, std::vector<Prediction>& best);
  // The label that a token names, or Vocabulary::kAbsent.
  uint32_t find_label(std::string_view token) const;

  // `encode_line` and `rank` for each line, on up to `threads` threads; 0 is one for each CPU.
  RankedLines rank_lines(std::span<const std::string_view> lines, size_t k, float threshold,
                         size_t threads);

 private:
  std::unique_ptr<FastTextPredictor> predictor_;
  Tokenizer tokenizer_{TokenizerKind::ascii};
  // For the other threads. They are kept for the words that they have already spelled.
  std::vector<std::unique_ptr<FastTextClassifier>> helpers_;
};

// Calls take(tokens, ends_line) for each example on a line of a file: a written-out `</s>` ends
// one. `ends_line` is false for a last line without a newline.
WORDKILN_EXPORT void for_each_example(
    std::span<const std::string_view> tokens, bool ends_line,
    const std::function<void(std::span<const std::string_view>, bool)>& take);

// What fastText's `test` counts. It passes over the examples without a known label.
struct WORDKILN_EXPORT FastTextTest {
  // A share of nothing is NaN.
  struct WORDKILN_EXPORT Tally {
    uint64_t gold = 0;
    uint64_t predicted = 0;
    uint64_t hits = 0;

    double precision() const;
    double recall() const;
    double f1() const;
  };
  // A label of one example that was predicted, or given, or both.
  struct Outcome {
    uint32_t label;
    std::optional<float> probability;
    bool is_gold;
  };

  Tally total() const;

  uint64_t examples = 0;
  std::vector<Tally> labels;
  std::vector<Outcome> outcomes;  // only if asked for
};

struct FastTextTestOptions {
  size_t k = 1;
  float threshold = 0;
  bool keeps_outcomes = false;
};

WORDKILN_EXPORT FastTextTest test_fasttext(const TrainedModel& model, const std::string& path,
                                           const FastTextTestOptions& options,
                                           const Context& context = {});

}  // namespace wordkiln
