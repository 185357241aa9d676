#pragma once

#include <cstdint>
#include <memory>

#include "wordkiln/encoders/context_network.h"
#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/corpus.h"

namespace wordkiln {

struct ContextEncoding {
  const Corpus* corpus;
  ContextShape shape;
  uint32_t end_word;
  size_t block_size;
  // The share of features that are dropped, in the chunks that start within `dropout_steps`.
  double dropout = 0;
  uint64_t dropout_steps = 0;
};

struct ContextTables {
  RowAccess& words;
  RowAccess& layer;
  RowAccess& projection;
};

// An example for each word and each record's end, which is predicted from the words before it.
std::unique_ptr<Encoder> make_ordered_context(const ContextEncoding& encoding,
                                              ContextTables tables);

}  // namespace wordkiln
