#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/options/choices.h"

namespace wordkiln {

// Some consecutive words of one record.
struct DocumentPiece {
  uint64_t begin;  // in the corpus's ids
  uint32_t size;
  uint32_t record;  // counting those that the corpus has dropped
};

// What the workers of a doc2vec run share. Documents' rows are numbered from `word_rows` on, after
// those of the words, of which dbow has none.
struct DocumentEncoding {
  DocMode mode;
  WindowEncoding words;  // its rates are for both kinds of row
  uint32_t word_rows;
  IdGroups rows_of_records;  // counting from the first document's

  // Shuffled, because a file often has its documents in order of topic.
  std::vector<DocumentPiece> pieces;
  std::vector<size_t> chunk_starts;  // in `pieces`, and one more
  std::vector<uint64_t> chunk_words;

  // Fills the last three from the corpus.
  void cut_into_pieces(uint64_t seed);
};

// Under dbow a document predicts its words, and under dbow_words each word also predicts its
// context. Under dm the mean of a document and a context predicts a word. dbow has no `words`.
std::unique_ptr<Encoder> make_document_encoder(const DocumentEncoding& encoding,
                                               RowAccess& documents, RowAccess* words);

}  // namespace wordkiln
