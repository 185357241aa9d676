#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "wordkiln/base/progress.h"
#include "wordkiln/options/options.h"
#include "wordkiln/text/corpus.h"
#include "wordkiln/text/share.h"
#include "wordkiln/text/vocabulary.h"

namespace wordkiln {

struct CorpusSettings {
  // If set, words outside the vocabulary become this word instead of being dropped, and no phrases
  // are joined.
  std::string unknown_word;
  // If set, this word joins the vocabulary and is counted once for each record. The corpus still
  // ends its records with Corpus::kRecordEnd.
  std::string end_word;
  // Words to keep whatever their count, which may then be 0. They may exceed `max_vocab`.
  const Vocabulary* kept_words = nullptr;
  Share share;
};

struct CountedCorpus {
  Vocabulary words;  // by descending count, then by their bytes
  Corpus corpus;
};

// Reads `options.input` in parallel, and notes what it found. Obeys reading, tokenizer,
// phrases, min_count, max_vocab, threads and temp_dir. The words and the chunks depend neither on
// `threads` nor on how many processes share the input. Throws Error if their inputs differ, or if
// the input has no words that reach `min_count`.
CountedCorpus read_corpus(const Options& options, const CorpusSettings& settings,
                          Progress& progress);

// Reads other files with a known vocabulary. Other words become `unknown_id`, or are dropped if
// that is Vocabulary::kAbsent. The result may be empty.
Corpus encode_corpus(std::span<const std::string> inputs, const Options& options,
                     const Vocabulary& words, uint32_t unknown_id, Progress& progress);

}  // namespace wordkiln
