#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/export.h"
#include "wordkiln/io/record.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// Cuts text into tokens. Every Unicode white-space character separates them. `whitespace` does
// nothing more. `words` also folds case and width, makes each punctuation mark a token, and gives
// scripts that are written without spaces a token for each character. `ascii` is fastText's
// rule, under which only ASCII white space and NUL separate.
//
// It keeps scratch space, so each thread needs its own.
class WORDKILN_EXPORT Tokenizer {
 public:
  explicit Tokenizer(TokenizerKind kind) : kind_(kind) {}

  // The tokens last until the next call, and no longer than the argument.
  std::span<const std::string_view> split(std::string_view text);
  // The tokens of its text, then its list of tokens as given.
  std::span<const std::string_view> split(const Record& record);

  // A query word as the tokenizer would have stored it. Look up the word as typed first.
  std::string normalize(std::string_view word) const;

 private:
  void split_on_spaces(std::string_view text);
  void split_on_ascii_spaces(std::string_view text);
  void split_words(std::string_view text);
  void fold(std::string_view text);

  TokenizerKind kind_;
  std::string folded_;
  std::vector<int32_t> code_points_;
  std::vector<std::string_view> tokens_;
};

}  // namespace wordkiln
