#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/base/random.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/text/block.h"

namespace wordkiln {

struct ContextShape {
  size_t window;
  size_t dim;
  size_t hidden;

  // A slot for each of the last `window` words, and one for a fading sum of the words before them.
  size_t slots() const { return window + 1; }
  size_t features() const { return slots() * dim; }
};

// Appends a group of weighted words for each slot of the context that follows `before`, which is
// corpus ids. The context ends at the start of the record, before which every word is `end_word`.
void append_context(std::span<const uint32_t> before, size_t window, uint32_t end_word,
                    IdGroups& contexts);

// T is const for a model that is only read.
template <class T>
struct ContextWeights {
  T* const* words;           // the row of each entry of the contexts
  MatrixView<T> layer;       // hidden x features
  MatrixView<T> projection;  // hidden x dim; its last column is not used
};

// Turns contexts into the vectors that the output table is scored against:
//     slots side by side -> layer -> ReLU -> projection -> scaled to a bounded length, then a 1.
// The last column makes that of the output table a bias. The scaling bounds every step of the
// output table, and makes the other weights' steps shrink as those weights grow, so plain SGD
// stays stable at any sensible rate and on any number of threads.
class ContextNetwork {
 public:
  explicit ContextNetwork(ContextShape shape) : shape_(shape) {}

  // Makes the following passes zero this share of the features.
  void drop(double share, Random random);

  // Fills the first `dim` columns of `out`, which must be zero, for each context.
  void forward(const IdGroups& contexts, ContextWeights<const float> weights,
               MatrixView<float> out);
  // Given -rate * the gradient at the last `out`, adds the same at each weight to it.
  void backward(const IdGroups& contexts, ContextWeights<float> weights,
                MatrixView<const float> change);

 private:
  // Scratch space that grows as needed, seen as a zeroed matrix without padding.
  struct Buffer : MatrixView<float> {
    void reset(size_t new_rows, size_t new_cols);
    std::span<float> values() const { return {data, rows * cols}; }
    Matrix<float> storage;
  };

  MatrixView<float> as_slots(MatrixView<float> features) const;
  void mask(MatrixView<float> features) const;

  const VectorOps<float>& ops_ = vector_ops<float>();
  ContextShape shape_;
  Buffer features_;  // a row for each example
  Buffer units_;     // a column for each example
  Buffer outputs_;
  Buffer feature_changes_;
  Buffer unit_changes_;
  std::vector<float> scales_;

  // Each row's mask is a stretch of `keep_`, which costs far less than a draw for each value.
  std::vector<float> keep_;
  Random random_{0};
  uint64_t mask_seed_ = 0;
};

}  // namespace wordkiln
