// A trained model. This header needs only C++17; those beside it, which do all else, need C++20.

#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/exception.h"

namespace wordkiln {

struct Options;
class Vocabulary;

// Such as "0.2.0".
WORDKILN_EXPORT const char* version();
// The SIMD instructions in use, such as "avx2". Throws if $WORDKILN_ISA names none that the CPU
// has.
WORDKILN_EXPORT std::string instruction_set();

// A label or a word, with its probability or its cosine.
struct Scored {
  std::string name;
  float score;
};

// A trained model: a .wk file or checkpoint, or a word2vec, GloVe or fastText file. Any number of
// threads may use one at once, and copies share it. Texts are UTF-8, and are tokenized as the
// model's training data was. Failures throw Exception, a std::runtime_error fit to show a user.
class WORDKILN_EXPORT TrainedModel {
 public:
  explicit TrainedModel(const std::string& path);
  // For a file whose first line is two integers, and would be taken for word2vec's header.
  static TrainedModel from_glove(const std::string& path);

  // Writes a .wk file atomically.
  void save(const std::string& path) const;

  // The file that it came from; empty for a model made in this process.
  const std::string& path() const;
  // Those that trained it, with nothing left at `auto`.
  const Options& options() const;
  const Vocabulary& words() const;
  const Vocabulary& labels() const;

  // The k likeliest labels of a text, or its next words, that reach `threshold`; likeliest first.
  std::vector<Scored> predict(std::string_view text, size_t k = 1, float threshold = 0) const;

  // A regressor answers with `estimate`, which gives a text's score, in place of `predict`.
  bool is_regressor() const;
  double estimate(std::string_view text) const;

  // Empty if the model has no vector for the word.
  std::vector<float> word_vector(std::string_view word) const;

  // The k words nearest to `word`; empty if the model has no vector for it.
  std::vector<Scored> neighbors(std::string_view word, size_t k = 10) const;

  // For the library's own use.
  struct State;
  explicit TrainedModel(std::shared_ptr<State> state) : state_(std::move(state)) {}
  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace wordkiln
