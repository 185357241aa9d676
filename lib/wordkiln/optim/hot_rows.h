#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/optim/combined_change.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {

// Which rows of a table each thread trains its own copy of.
struct HotRowPlan {
  size_t first = 0;  // from which on the rows are in order of use
  // So many are merged after every chunk. A row n times as far down is used about n times less, and
  // is merged about every n chunks.
  size_t busiest = 0;
  size_t longest_wait = 1;  // in chunks; a power of two
};

// One thread's private copies of a table's busiest rows. Shared, such a row would spend most of its
// time travelling between the cores' caches.
class HotRows {
 public:
  HotRows(const SparseSgd<float>& table, HotRowPlan plan);

  uint32_t first() const { return plan_.first; }
  // Those that were merged are first taken again, as of `step`. The table must be padded as a
  // `Matrix` is, so that they have its stride.
  MatrixView<float> copies(uint64_t step) {
    if (!merged_.empty()) take_copies(step);
    return copies_.view();
  }
  MatrixView<const float> copies() const { return copies_.view(); }

  // Merging combines this thread's changes with those that others have made since its copy.
  void merge_due_rows();
  void merge_all_rows();

 private:
  void merge(const std::vector<uint32_t>& wanted);
  void take_copies(uint64_t step);

  SparseSgd<float> table_;  // from the first hot row on
  HotRowPlan plan_;
  Matrix<float> copies_;
  Matrix<float> originals_;
  std::vector<uint32_t> merged_;  // ascending; their copies are out of date
  size_t chunks_ = 0;
  CombinedChange combined_;
};

}  // namespace wordkiln
