#pragma once

#include <cstdint>

#include "wordkiln/text/token_stream.h"

namespace wordkiln {

// Finds the pairs of words that occur together far more often than chance, and joins them in the
// stream. Pairs that are phrases of `kept`, an older vocabulary, are joined too.
//
// The stream comes as ids of `words`, with `words.size()` for any other word, and leaves without
// those, as ids of the result. That has the counts of the words and the phrases.
WordTally learn_phrases(TokenStream& stream, const Vocabulary& words, const Vocabulary* kept,
                        uint64_t min_count);

}  // namespace wordkiln
