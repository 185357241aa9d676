#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/paired_step.h"
#include "wordkiln/kernels/prefetch_queue.h"

namespace wordkiln {

// Group i of a list is its entries from offsets[i] up to offsets[i + 1], as in a CSR matrix.
using Offsets = std::span<const size_t>;

// The vectorised code under every kernel, for float and double. It checks nothing: the public
// kernels check their arguments first, and the trainer makes only valid ones.
//
// A table's rows arrive as pointers, so that dense, row-sparse and mapped tables all fit. Rows have
// the `cols` of the matrix argument, need no alignment and may repeat, in which case updates add.
// Any width works; a multiple of `lanes()` is fastest.
template <class T>
class VectorOps {
 public:
  using In = MatrixView<const T>;
  using Out = MatrixView<T>;

  virtual size_t lanes() const = 0;

  // Each example i has its own group of rows; e runs over that group.
  // z[e] = x[i] . rows[e]
  virtual void dot_groups(In x, Offsets groups, const T* const* rows, T* z,
                          PrefetchQueue* ahead = nullptr) const = 0;
  // out[i] += sum of weights[e] * rows[e]
  virtual void sum_groups(Out out, Offsets groups, const T* const* rows, const T* weights,
                          PrefetchQueue* ahead = nullptr) const = 0;
  // The same sums, in place of what `out` held.
  virtual void combine_groups(Out out, Offsets groups, const T* const* rows, const T* weights,
                              PrefetchQueue* ahead = nullptr) const = 0;
  // rows[e] += weights[e] * x[i]
  virtual void spread_groups(In x, Offsets groups, T* const* rows, const T* weights,
                             PrefetchQueue* ahead = nullptr) const = 0;
  // The last two with a row of weights for each entry, which applies element by element.
  virtual void combine_groups(Out out, Offsets groups, const T* const* rows,
                              const T* const* weights, PrefetchQueue* ahead = nullptr) const = 0;
  virtual void spread_groups(In x, Offsets groups, T* const* rows, const T* const* weights,
                             PrefetchQueue* ahead = nullptr) const = 0;

  // All examples share all rows. `z` and `weights` have a row for each shared row j and a column
  // for each example i, which puts the examples across the lanes.
  // z[j][i] = x[i] . rows[j]
  virtual void dot_shared(In x, const T* const* rows, Out z,
                          PrefetchQueue* ahead = nullptr) const = 0;
  // out[i] += sum over j of weights[j][i] * rows[j]
  virtual void sum_shared(Out out, const T* const* rows, In weights,
                          PrefetchQueue* ahead = nullptr) const = 0;
  // rows[j] += scales[j] * sum over i of weights[j][i] * x[i]. Null `scales` are all 1.
  virtual void spread_shared(In x, T* const* rows, In weights, PrefetchQueue* ahead = nullptr,
                             const T* scales = nullptr) const = 0;

  // Returns the sum of the deltas.
  virtual T step_pairs(const PairedStep<T>& step, PrefetchQueue* ahead = nullptr) const = 0;

  // z[k] = weights[k] * (sigmoid(z[k]) - targets[k]). Null `targets` are all 0.
  virtual void logistic_deltas(std::span<T> z, const T* targets, const T* weights) const = 0;
  // z[j][i] = weights[i] * sigmoid(z[j][i] + offset)
  virtual void sigmoid_columns(Out z, T offset, const T* weights) const = 0;
  // Turns logits into probabilities and returns the log of the sum of their exponentials.
  virtual T softmax(std::span<T> z) const = 0;
  // The same for each column of `z`; log_sums has an entry for each.
  virtual void softmax_columns(Out z, T* log_sums) const = 0;

  virtual T dot(std::span<const T> a, const T* b) const = 0;
  // y += scale * x
  virtual void add_scaled(std::span<T> y, T scale, const T* x) const = 0;
  // y[k] *= x[k]
  virtual void multiply(std::span<T> y, const T* x) const = 0;
  // y += a - b. Returns the squared length of a - b.
  virtual T add_difference(std::span<T> y, const T* a, const T* b) const = 0;
  // w = soft(scale * w, threshold), where soft moves a value towards 0 and stops there.
  virtual void shrink(std::span<T> w, T scale, T threshold) const = 0;

 protected:
  ~VectorOps() = default;
};

// The best code for this CPU, or that of the instruction set which WORDKILN_ISA names.
template <class T>
const VectorOps<T>& vector_ops();

// The instruction sets that both this build and this CPU have, best first.
std::vector<std::string> supported_isas();
std::string current_isa();
// Makes `vector_ops` use `name` from now on. Throws UsageError if it is not supported.
void select_isa(std::string_view name);

}  // namespace wordkiln
