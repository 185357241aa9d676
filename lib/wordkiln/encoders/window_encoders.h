#pragma once

#include <cmath>
#include <memory>

#include "wordkiln/encoders/encoder.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/text/windows.h"

namespace wordkiln {

// A block adds its gradients into a row at once, so too many of them overshoot. These bound them.
struct BlockLimits {
  size_t examples;
  size_t targets;  // of one example
  // The targets whose terms one input row may get, if a block happens to repeat it.
  float terms = INFINITY;
};

// What the workers of one embedding run share.
struct WindowEncoding {
  WindowSettings windows;
  BlockLimits limits;
  // The input rows whose mean stands for each word. Empty if each word is just its own row.
  IdGroups word_rows;
  std::vector<float> rates;  // of each input row, as a multiple of the run's; empty for 1

  // Makes `inputs` a group for each of `words`, whose weighted sum is the word's vector.
  void set_inputs(std::span<const uint32_t> words, IdGroups& inputs) const;
};

// Every example of every block adds to the few position rows, so they take much smaller steps.
inline constexpr float kPositionRate = 0.1F;

// Makes each id a group of its own.
void one_id_each(IdGroups& groups);
// Gives the ids the values with which each group's sum is its mean.
void weigh_as_means(IdGroups& groups);

// An upper bound on how many of these consecutive windows have one place in their context.
size_t most_windows_over_a_word(std::span<const Window> windows);

// A word predicts each word of its context.
std::unique_ptr<Encoder> make_skipgram(const WindowEncoding& encoding, RowAccess& input);
// The same pairs as `Block::windows`, for the losses of these names. By window, the examples are
// the centres, and windows have the full radius. By target, they are all the words, each of which
// predicts the centres of the windows that it is in.
std::unique_ptr<Encoder> make_skipgram_by_window(const WindowEncoding& encoding, RowAccess& input);
std::unique_ptr<Encoder> make_skipgram_by_target(const WindowEncoding& encoding, RowAccess& input);
// The mean of a context predicts its word. Each word must be a single row.
std::unique_ptr<Encoder> make_cbow(const WindowEncoding& encoding, RowAccess& input);
// The same for words of many rows, or with a learned weight for each offset and dimension.
// `positions` may be null. Its rows are the offsets from -radius to -1, then from 1 to radius.
std::unique_ptr<Encoder> make_weighted_cbow(const WindowEncoding& encoding, RowAccess& input,
                                            RowAccess* positions);

}  // namespace wordkiln
