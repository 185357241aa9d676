#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/model/word_vectors.h"

namespace wordkiln {

enum class VectorFormat { word2vec, word2vec_text, glove, npy, projector };

struct ExportOptions {
  VectorFormat format = VectorFormat::word2vec;
  MatrixView<const float> rotation;  // if not empty, each vector is multiplied by it
  std::string space_as;              // if not empty, it replaces white space inside words
  size_t threads = 0;
};

// The files that an export to `path` writes: the vectors, then any separate list of the words.
std::vector<std::string> export_paths(const std::string& path, VectorFormat format);

// Each file is written atomically, and compressed if its name asks for that. Throws Error if the
// format cannot hold one of the words.
void export_vectors(const WordVectors& vectors, const std::string& path,
                    const ExportOptions& options);

// Appends the numbers with the fewest digits that read back exactly.
void append_numbers(std::string& out, std::span<const float> numbers, char separator);

}  // namespace wordkiln
