#pragma once

#include <cstdint>
#include <vector>

namespace wordkiln {

enum class VectorTable { input, output };

enum class VectorFormat { word2vec, word2vec_text, glove, npy, projector };

struct Neighbor {
  uint32_t id;  // of a word
  float cosine;
};

// Nearest first; of equally near words, the more frequent first.
using Neighbors = std::vector<Neighbor>;

}  // namespace wordkiln
