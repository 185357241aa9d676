#pragma once

// The whole public interface of the wordkiln library.

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#define WORDKILN_EXPORT __attribute__((visibility("default")))

namespace wordkiln {

// A label or a word, with its probability or its cosine.
struct Scored {
  std::string name;
  float score;
};

// A trained model: a .wk file or checkpoint, or a word2vec, GloVe or fastText file. Any number of
// threads may use one at once, and copies share it. Texts are UTF-8, and are tokenized as the
// model's training data was. Failures throw std::runtime_error, with a message fit to show a user.
class WORDKILN_EXPORT TrainedModel {
 public:
  explicit TrainedModel(const std::string& path);

  // The k likeliest labels of a text, or its next words, that reach `threshold`; likeliest first.
  std::vector<Scored> predict(std::string_view text, size_t k = 1, float threshold = 0) const;

  // Empty if the model has no vector for the word.
  std::vector<float> word_vector(std::string_view word) const;
  // The k words nearest to `word`; empty if the model has no vector for it.
  std::vector<Scored> neighbors(std::string_view word, size_t k = 10) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace wordkiln
