#pragma once

#include <memory>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/windows.h"

namespace wordkiln {

// A block adds its gradients into a row at once, so too many of them overshoot. These bound them.
struct BlockLimits {
  size_t examples;
  size_t targets;  // of one example
};

// What the workers of one embedding run share.
struct WindowEncoding {
  WindowSettings windows;
  BlockLimits limits;
  // The input rows whose mean stands for each word. Empty if each word is just its own row.
  IdGroups word_rows;

  void add_rows(uint32_t word, IdGroups& inputs) const {
    if (word_rows.ids.empty()) return inputs.ids.push_back(word);
    const auto rows = word_rows[word];
    inputs.ids.insert(inputs.ids.end(), rows.begin(), rows.end());
  }
};

// Ends an example's inputs, weighting them so that their sum is their mean.
inline void end_mean(IdGroups& inputs) {
  const size_t count = inputs.ids.size() - inputs.offsets.back();
  const float share = 1 / static_cast<float>(count);
  for (size_t i = 0; i < count; ++i) inputs.values.push_back(share);
  inputs.end_group();
}

// A word predicts each word of its context.
std::unique_ptr<Encoder> make_skipgram(const WindowEncoding& encoding, RowAccess& input);
// The mean of a context predicts its word. Each word must be a single row.
std::unique_ptr<Encoder> make_cbow(const WindowEncoding& encoding, RowAccess& input);
// The same for words of many rows, or with a learned weight for each offset and dimension.
// `positions` may be null. Its rows are the offsets from -radius to -1, then from 1 to radius.
std::unique_ptr<Encoder> make_weighted_cbow(const WindowEncoding& encoding, RowAccess& input,
                                            RowAccess* positions);

}  // namespace wordkiln
