// What a stand-in for gensim needs: to train weights that it keeps itself, on tokens of any type.

#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/embedding/given_model.h"
#include "wordkiln/records.h"

namespace wordkiln {

// Records of numbered tokens, in memory and then in a temporary file.
class WORDKILN_EXPORT NumberedText {
 public:
  explicit NumberedText(const Context& context = {});
  ~NumberedText();

  // Adds to the last record. Vocabulary::kAbsent is only counted in `tokens`.
  void add(std::span<const uint32_t> numbers);
  void end_record();
  // Adds records split at white space, and returns their words, numbered as they first appear.
  Vocabulary add(const Source& source, const Context& context = {});

  // Makes it ready to train on, and final. Each number becomes words[number], unless that list is
  // empty, and Vocabulary::kAbsent drops it.
  void finish(std::span<const uint32_t> words, const Context& context = {});

  uint64_t records() const;
  uint64_t tokens() const;
  // Of each number, up to the highest.
  std::span<const uint64_t> counts() const;
  // Of the words and the ends of the records, once it is final.
  uint64_t hash() const;

  // For the library's own use.
  struct State;
  const State& state() const { return *state_; }

 private:
  State& open_state();

  std::unique_ptr<State> state_;
};

// Trains the model's tables on a final text; if it throws, they are as they were. Returns an
// estimate of the sum of all targets' losses, or 0 unless `run.measures_loss`.
WORDKILN_EXPORT double train_given(const GivenModel& model, const NumberedText& text,
                                   const GivenRun& run, const Context& context = {});

// Infers vectors for new texts from a given doc2vec model. Any number of threads may use it at
// once.
class WORDKILN_EXPORT GivenInference {
 public:
  // It copies what it needs of the vocabulary, the paths and the sampling, and reads no table.
  GivenInference(const GivenModel& model, const GivenRun& run);

  // Each that is not empty has a row for each word. Only dm has `input`.
  struct Tables {
    MatrixView<const float> input;
    MatrixView<const float> output;
    MatrixView<const float> nodes;
  };
  // Of `run` it takes the epochs, the rates and the seed.
  std::vector<float> infer(std::span<const uint32_t> words, const Tables& tables,
                           const GivenRun& run) const;

 private:
  size_t words_;
  std::shared_ptr<const struct InferenceSettings> settings_;
};

}  // namespace wordkiln
