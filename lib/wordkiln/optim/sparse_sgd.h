#pragma once

#include <cstdint>
#include <span>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/row_list.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/optim/schedule.h"

namespace wordkiln {

// SGD whose L1 and L2 decay equals a dense update's, at the cost of the rows touched. A row's stamp
// counts the steps whose decay it has had; the rest is applied when the row is next read.
//
// A step subtracts rate * gradient first and decays second. So adding the change to a caught-up
// row and leaving its stamp alone is a whole step, however many additions it takes. That is how
// the trainer updates rows, with no merging of gradients.
template <class T>
class SparseSgd {
 public:
  // `stamps` has an entry for each row, or none for a table that never decays.
  SparseSgd(MatrixView<T> weights, std::span<uint64_t> stamps, const Schedule& schedule);

  MatrixView<T> weights() const { return weights_; }
  std::span<uint64_t> stamps() const { return stamps_; }
  bool decays() const { return !stamps_.empty(); }

  // The rows from `first` on, as a table of their own.
  SparseSgd from_row(size_t first) const {
    return {weights_.slice(first, weights_.rows - first), stamps_.subspan(decays() ? first : 0),
            *schedule_};
  }

  // Brings rows up to `step`, which is about to read them. Threads may call this at once, with
  // different steps: each decays only the steps that it claims.
  void catch_up(std::span<const uint32_t> ids, uint64_t step) const;
  void catch_up_all(uint64_t step) const;
  // These leave the table alone. The first does to a copy of a row what `catch_up` would do.
  void catch_up_copy(size_t id, uint64_t step, T* copy) const;
  Matrix<T> caught_up_table(uint64_t step) const;

  // Does step `step` for the rows of `gradient`.
  void apply(const RowList<T>& gradient, uint64_t step) const;

 private:
  void check_step(uint64_t step) const;
  void claim_and_decay(size_t id, uint64_t step, Schedule::Totals now) const;
  void decay(T* row, uint64_t from, Schedule::Totals now) const;

  MatrixView<T> weights_;
  std::span<uint64_t> stamps_;
  const Schedule* schedule_;
  const VectorOps<T>* ops_ = &vector_ops<T>();
};

}  // namespace wordkiln
