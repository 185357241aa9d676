#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/data/vocabulary.h"

// A phrase is a pair of words that a model holds as one, such as `new_york`. The vocabulary is the
// only record of them: it has the phrase if it has that word.
namespace wordkiln {

inline constexpr char kPhraseJoint = '_';

// `tokens` with each pair that is a phrase of `words` made one token, from left to right.
std::vector<std::string_view> join_phrases(std::span<const std::string_view> tokens,
                                           const Vocabulary& words);

// How a phrase that was typed with spaces is spelled in the vocabulary.
std::string phrase_spelling(std::string_view typed);

}  // namespace wordkiln
