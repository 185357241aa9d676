#pragma once

#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/data/vocabulary.h"

namespace wordkiln {

// The settings of a BERT tokenizer, as Hugging Face's `tokenizers` has them, and model2vec's
// limits.
struct WordPieceRules {
  // A token that is found in the text before that is cut into words, such as [PAD].
  struct Added {
    uint32_t id;
    bool normalized;   // it is sought after normalisation, not before
    bool single_word;  // no letter or digit may touch it
  };

  bool cleans = false;  // drops control characters
  bool splits_chinese = false;
  bool strips_accents = false;
  bool lowercases = false;
  std::string prefix = "##";               // of a piece that continues a word
  uint32_t unknown = Vocabulary::kAbsent;  // the token that is left out
  uint32_t longest_word = 100;             // in characters; a longer one is unknown
  uint32_t most_characters = UINT32_MAX;
  uint32_t most_tokens = UINT32_MAX;
  std::vector<Added> added;
};

// Cuts text into the tokens of a WordPiece vocabulary, which must outlive it. Any number of threads
// may use one at once.
class WordPiece {
 public:
  WordPiece(const Vocabulary& tokens, WordPieceRules rules);

  // Replaces `ids`. Unknown words get no token.
  void encode(std::string_view text, std::vector<uint32_t>& ids) const;

 private:
  struct Literal {
    std::string text;
    WordPieceRules::Added token;
  };
  struct Literals {
    std::vector<Literal> list;  // the longest first
    std::bitset<256> first_bytes;
  };

  template <class Between>
  void split_at(const Literals& literals, std::string_view text, std::vector<uint32_t>& ids,
                const Between& between) const;
  void normalize(std::string_view text, std::string& out) const;
  void append_normalized(int32_t code, std::string& out) const;
  void add_words(std::string_view text, std::vector<uint32_t>& ids) const;
  void add_word(std::string_view word, std::vector<uint32_t>& ids) const;

  const Vocabulary& tokens_;
  WordPieceRules rules_;
  Literals raw_;
  Literals normalized_;
  size_t longest_token_ = 0;  // in bytes
};

size_t count_characters(std::string_view text);

}  // namespace wordkiln
