#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/text/share.h"
#include "wordkiln/text/word_tally.h"

namespace wordkiln {

// Counts words in bounded memory, and gives each a handle to stand for it in a stream until the
// vocabulary is known. When it is full it forgets its rarer half and reuses their handles, so a
// handle means its present word only from some position of the stream on.
class WordCounter {
 public:
  // `kept` words are never forgotten, and do not count towards `capacity`.
  WordCounter(size_t capacity, const Vocabulary* kept) : capacity_(capacity), kept_(kept) {}

  // Adds the counts of a batch that starts at `position`. Returns the handle of each of its words.
  std::span<const uint32_t> add(const WordTally& batch, uint64_t position);

  const WordTally& words() const { return words_; }
  bool has_forgotten() const { return !first_positions_.empty(); }

  // For each handle, the id of its word in `vocabulary`, or `unknown_id`.
  std::vector<uint32_t> ids_of_handles(const Vocabulary& vocabulary, uint32_t unknown_id) const;
  // Whether the handle at this position of the stream stood for a word since forgotten.
  bool is_stale(uint32_t handle, uint64_t position) const {
    return handle < first_positions_.size() && position < first_positions_[handle];
  }

 private:
  uint32_t new_handle(uint64_t position);
  void forget_rare_words();

  size_t capacity_;
  const Vocabulary* kept_;
  WordTally words_;
  std::vector<uint32_t> handles_;  // of `words_`
  std::vector<uint32_t> free_handles_;
  std::vector<uint64_t> first_positions_;  // by handle; empty until a word is forgotten
  std::vector<uint32_t> batch_handles_;
};

// The counts of all the processes: `own` if there is only one, or else `merged`, which it fills.
const WordTally& counts_of_all(const WordTally& own, const Share& share, WordTally& merged);

}  // namespace wordkiln
