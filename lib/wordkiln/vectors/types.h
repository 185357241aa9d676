#pragma once

#include <cstdint>
#include <vector>

namespace wordkiln {

// `chosen` is what the model's `word_vectors` says.
enum class VectorTable { input, output, chosen, documents };

// How the vectors of a text's words become its own.
enum class Pooling { mean, weighted };

// The cosine of two words' vectors, or the product of one's input row and the other's output row.
enum class RankBy { cosine, context };

enum class VectorFormat { word2vec, word2vec_text, glove, npy, projector };

struct Neighbor {
  uint32_t id;  // of a word
  float cosine;
};

// Nearest first; of equally near words, the more frequent first.
using Neighbors = std::vector<Neighbor>;

}  // namespace wordkiln
