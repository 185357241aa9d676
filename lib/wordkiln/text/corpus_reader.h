#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "wordkiln/data/source.h"
#include "wordkiln/data/vocabulary.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/corpus.h"
#include "wordkiln/text/share.h"

namespace wordkiln {

// What stands for a word outside the vocabulary, and for the end of a record, in a model that has
// them.
inline constexpr std::string_view kUnknownWord = "<unk>";
inline constexpr std::string_view kEndWord = "</s>";

struct CorpusSettings {
  TokenizerKind tokenizer = TokenizerKind::whitespace;
  BadRecords bad_records = BadRecords::error;  // for a token that is too long
  bool phrases = false;
  uint64_t min_count = 5;
  size_t max_vocab = 10'000'000;
  // If set, words outside the vocabulary become this word instead of being dropped, and no phrases
  // are joined.
  std::string unknown_word;
  // If set, this word joins the vocabulary and is counted once for each record. The corpus still
  // ends its records with Corpus::kRecordEnd.
  std::string end_word;
  // Words to keep whatever their count, which may then be 0. They may exceed `max_vocab`.
  const Vocabulary* kept_words = nullptr;
  Share share;
  bool numbers_blank_records = false;  // whether they count among `Corpus::empty_records`
};

struct CountedCorpus {
  Vocabulary words;  // by descending count, then by their bytes
  Corpus corpus;
};

// Reads the input in parallel, and notes what it found. The words and the chunks depend neither on
// the threads nor on how many processes share the input. Throws Error if their inputs differ, or if
// the input has no words that reach `min_count`.
CountedCorpus read_corpus(const RecordSource& input, const CorpusSettings& settings,
                          const Context& context);

}  // namespace wordkiln
