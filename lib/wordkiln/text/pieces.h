#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/text/corpus.h"

namespace wordkiln {

// A long run of text on one topic makes correlated steps. So in place of its chunk, a visit trains
// as much text in short pieces from all over the corpus. An epoch still covers each word once.

// How many pieces a visit should take, under windows of this radius.
size_t pieces_per_visit(const Corpus& corpus, size_t radius);

struct PiecePlace {
  size_t index;
  size_t count;
  size_t epoch;
};

// A piece ends with a record if one ends nearby. A single piece is the chunk itself.
std::span<const uint32_t> piece_of(const Corpus& corpus, const Corpus::Chunk& chunk,
                                   PiecePlace place);

}  // namespace wordkiln
