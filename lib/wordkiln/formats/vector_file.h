#pragma once

#include <string>
#include <string_view>

#include "wordkiln/model/model.h"

// Reads word2vec's text and binary files, GloVe's, and fastText's .vec.
namespace wordkiln {

// Whether `bytes` start with word2vec's header, or with a word and its numbers.
bool is_vector_file(std::string_view bytes);

// Words keep their bytes and their order, and of two equal words the first counts. `name` is for
// messages.
Model read_vector_file(std::string_view bytes, const std::string& name);

}  // namespace wordkiln
