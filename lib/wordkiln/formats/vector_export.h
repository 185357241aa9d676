#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

struct VectorFileSettings {
  VectorFormat format = VectorFormat::word2vec;
  MatrixView<const float> rotation;  // if not empty, each vector is multiplied by it
  std::string space_as;              // if not empty, it replaces white space inside words
};

// `word` with `text`, unless that is empty, for each ASCII space or for an empty word.
std::string with_spaces_as(std::string_view word, std::string_view text);

// The files that an export to `path` writes: the vectors, then any separate list of the words.
std::vector<std::string> export_paths(const std::string& path, VectorFormat format);

// Each file is written atomically, and compressed if its name asks for that. Throws Error if the
// format cannot hold one of the words.
void write_vectors(const WordVectors& vectors, const std::string& path,
                   const VectorFileSettings& options, const Context& context);

}  // namespace wordkiln
