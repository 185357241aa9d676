#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/vectors/word_shares.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

// A text's vector as a mean in which frequent words count little (Arora's smooth inverse
// frequency), and from which the directions that all texts share are then damped. All of that comes
// from the vocabulary, so a text's vector does not depend on other texts.
class WeightedPooling {
 public:
  // The model must outlive this. Any number of threads may use it at once.
  explicit WeightedPooling(const Model& model);

  size_t dim() const { return vectors_.dim(); }
  // Zero if no word of the record has a vector.
  void pool(const Record& record, std::span<float> out) const;

 private:
  float weight_of(uint32_t id) const;
  void measure_spread();
  std::vector<std::string> words_of(const Record& record) const;

  const Options& options_;
  WordVectors vectors_;
  WordShares chances_;
  std::vector<float> centre_;
  Matrix<float> whitening_;  // symmetric; empty for vectors that are too long
};

// Under any pooling, and under inference, a text with no known word has this vector.
inline bool is_zero(std::span<const float> vector) {
  return std::ranges::all_of(vector, [](float value) { return value == 0; });
}

}  // namespace wordkiln
