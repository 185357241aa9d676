#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/kernels/row_sparse.h"
#include "wordkiln/optim/combined_change.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {

// Brings workers' private copies of one shard's rows back into the table.
class ShardMerger {
 public:
  using Workers = std::span<const RowSparseMatrix<float>* const>;

  // If `touched` is not empty, each merged row's entry is set.
  ShardMerger(const SparseSgd<float>& table, std::span<uint8_t> touched, Shard shard);

  // The copies were all taken as of `step`. The result depends on their order, and not on the
  // number of shards.
  void merge(Workers workers, uint64_t step);

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;
  struct Copy {
    const float* values;
    uint32_t next;  // the same row's copy in a later worker
  };

  void list_copies(Workers workers);

  SparseSgd<float> table_;
  std::span<uint8_t> touched_;
  Shard shard_;
  CombinedChange combined_;
  RowIndex rows_;
  std::vector<uint32_t> first_copies_;  // for each of `rows_`
  std::vector<Copy> copies_;
  std::vector<uint32_t> own_slots_;
};

}  // namespace wordkiln
