#pragma once

#include <string>
#include <string_view>

#include "wordkiln/model/model.h"

// Reads word2vec's text and binary files, GloVe's, and fastText's .vec.
namespace wordkiln {

// Whether `bytes` start with word2vec's header, or with a word and its numbers.
bool is_vector_file(std::string_view bytes);

// Two integers are taken for a header, though they could be a word and a vector of dimension 1.
enum class FirstLine { detected, record };

// Words keep their bytes and their order, and of two equal words the first counts. `name` is for
// messages.
Model read_vector_file(std::string_view bytes, const std::string& name,
                       FirstLine first = FirstLine::detected);

}  // namespace wordkiln
