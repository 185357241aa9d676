#pragma once

#include <string_view>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/text/wordpiece.h"

namespace wordkiln {

struct TokenizerFile {
  Vocabulary tokens;
  WordPieceRules rules;  // with no limit on a text's length
};

// Reads a tokenizer.json of Hugging Face's. Throws Error, which names the part, unless it is BERT's
// kind of tokenizer. The file's name is left to the caller.
TokenizerFile read_tokenizer_json(std::string_view json);

}  // namespace wordkiln
