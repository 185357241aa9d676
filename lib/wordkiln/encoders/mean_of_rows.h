#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/examples.h"

namespace wordkiln {

// What the encoders of a fastText classifier share.
struct MeanEncoding {
  struct Term {
    uint32_t row = 0;
    // Multiplies the row's learning rate. A mean has no place for idf weights, but a rare feature
    // that learns faster comes to the same thing.
    float gain = 1;
  };

  const Examples* examples;
  std::span<const Visit> visits;
  std::span<const Term> terms;       // for each term that an example can hold
  std::span<const uint32_t> labels;  // the class of each label that an example can hold
  float mean_terms = 1;
  bool labels_share_weight = true;  // as when fastText draws one of them for each visit
  size_t block_size = 1;
  double dropout = 0;
  uint64_t seed = 0;
};

// Each example is the mean of its terms' rows. The chunks are those of `visits_per_chunk`.
// `encoding` must outlive the result.
std::unique_ptr<Encoder> make_mean_encoder(const MeanEncoding& encoding, RowAccess& table);

}  // namespace wordkiln
