#pragma once

#include <string>

#include "wordkiln/model/model.h"

namespace wordkiln {

// Opens a folder that model2vec saved, or a static model of Sentence Transformers. Its tokens
// become the words, each with the row that model2vec would average.
Model read_model2vec(const std::string& folder);

}  // namespace wordkiln
