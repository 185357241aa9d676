#pragma once

#include <cstdint>
#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/word_tally.h"

// Signs that a text was not prepared in the way that its reader takes it to be.
namespace wordkiln {

// Chinese, Japanese or Thai that was split only at spaces has clauses for words.
void warn_of_unsegmented_text(const std::string& input, const WordTally& words,
                              TokenizerKind tokenizer, const Context& context);

inline constexpr std::string_view kStartMarker = "<s>";

// For a next-word model, which marks the ends of records itself. `markers` is how often `<s>` or
// `</s>` is written out.
void warn_of_sentence_markers(const std::string& input, uint64_t markers, uint64_t records,
                              const Context& context);

}  // namespace wordkiln
