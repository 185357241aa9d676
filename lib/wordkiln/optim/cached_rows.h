#pragma once

#include "wordkiln/kernels/row_sparse.h"
#include "wordkiln/optim/recent_ids.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {

// Private copies of the rows that one worker touches in a round. The shared table is only read.
// Copies show each row as of the round's first step: the round's decay is left to the table.
class CachedRows final : public RowAccess {
 public:
  explicit CachedRows(const SparseSgd<float>& table);

  // Drops the copies.
  void start_round(uint64_t first_step);
  const RowSparseMatrix<float>& copies() const { return copies_; }

  void fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) override;
  MatrixView<float> fetch_all(uint64_t step) override;
  void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) override;

 private:
  SparseSgd<float> table_;
  RowSparseMatrix<float> copies_;
  uint64_t first_step_ = 0;
  RecentIds recent_;
  size_t requested_slots_ = 0;
  std::vector<uint32_t> spare_slots_;
};

}  // namespace wordkiln
