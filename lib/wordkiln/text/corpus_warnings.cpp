#include "wordkiln/text/corpus_warnings.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/utf8.h"
#include "wordkiln/text/scripts.h"

namespace wordkiln {
namespace {

// Thai spells with letters, so its words are longer than Chinese ones.
bool is_clause(std::string_view word) {
  constexpr int32_t kFirstIdeographic = 0x2E80;
  constexpr size_t kLettersPerIdeograph = 3;
  constexpr size_t kLongestWord = 6 * kLettersPerIdeograph;
  size_t length = 0;
  while (!word.empty() && length <= kLongestWord) {
    const auto [code, size] = first_code_point(word);
    if (code > 0x7F && is_written_without_spaces(code))
      length += code < kFirstIdeographic ? 1 : kLettersPerIdeograph;
    word.remove_prefix(size);
  }
  return length > kLongestWord;
}

}  // namespace

void warn_of_unsegmented_text(const std::string& input, const WordTally& words,
                              TokenizerKind tokenizer, const Context& context) {
  constexpr size_t kMostStudied = 5000;
  uint64_t tokens = 0;
  uint64_t clauses = 0;
  std::string_view example;
  for (size_t id = 0; id < words.size(); id += 1 + words.size() / kMostStudied) {
    tokens += words.counts()[id];
    if (is_clause(words[id])) {
      clauses += words.counts()[id];
      example = words[id];
    }
  }
  if (3 * clauses <= tokens) return;
  context.warn(
      message("{}: its words are whole clauses, such as {}; segment the text into words first{}",
              input, quote(example),
              tokenizer == TokenizerKind::whitespace
                  ? message(", or pass $tokenizer words to get a token for each character")
                  : ""));
}

void warn_of_sentence_markers(const std::string& input, uint64_t markers, uint64_t records,
                              const Context& context) {
  if (2 * markers <= records) return;
  context.warn(
      message("{}: its <s> and </s> are counted as words, though each record gets its own start "
              "and end; remove them with sed -E 's#</?s>##g'",
              input));
}

}  // namespace wordkiln
