#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "app/arguments.h"
#include "wordkiln/model/word_vectors.h"

// What the commands that open a model have in common.
namespace wordkiln::app {

void declare_model(Arguments& arguments, std::string& path);

// The model's word vectors, with `path` at the front of any error.
WordVectors vectors_of(const Model& model, const std::string& path,
                       VectorTable table = VectorTable::input);

// For a word on the command line. Throws an Error that suggests a near spelling.
std::vector<float> required_vector(const WordVectors& vectors, std::string_view word,
                                   const std::string& path);

}  // namespace wordkiln::app
