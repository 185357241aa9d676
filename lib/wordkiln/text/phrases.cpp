#include "wordkiln/text/phrases.h"

#include "wordkiln/base/strings.h"

namespace wordkiln {

std::vector<std::string_view> join_phrases(std::span<const std::string_view> tokens,
                                           const Vocabulary& words) {
  std::vector<std::string_view> joined;
  std::string pair;
  for (size_t i = 0; i < tokens.size(); ++i) {
    joined.push_back(tokens[i]);
    if (i + 1 == tokens.size()) break;
    pair.assign(tokens[i]).append(1, kPhraseJoint).append(tokens[i + 1]);
    if (const uint32_t id = words.find(pair); id != Vocabulary::kAbsent) {
      joined.back() = words[id];
      ++i;
    }
  }
  return joined;
}

std::string phrase_spelling(std::string_view typed) {
  std::string spelling(take_word(typed));
  for (std::string_view word = take_word(typed); !word.empty(); word = take_word(typed)) {
    spelling.append(1, kPhraseJoint).append(word);
  }
  return spelling;
}

}  // namespace wordkiln
