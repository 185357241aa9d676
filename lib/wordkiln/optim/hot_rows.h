#pragma once

#include <cstdint>

#include "wordkiln/optim/combined_change.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {

// One thread's private copies of a table's first rows, which are its busiest. Shared, such a row
// would spend most of its time travelling between the cores' caches.
class HotRows {
 public:
  HotRows(const SparseSgd<float>& table, size_t count);

  size_t size() const { return copies_.rows(); }
  // They are taken, as of `step`, at the first call after `write_back`. The table must be padded
  // as a `Matrix` is, so that they have its stride.
  MatrixView<float> copies(uint64_t step) {
    if (!held_) take_copies(step);
    return copies_.view();
  }

  // Combines this thread's changes with those that others have made since it took its copies.
  void write_back();

 private:
  void take_copies(uint64_t step);

  SparseSgd<float> table_;
  bool held_ = false;
  Matrix<float> copies_;
  Matrix<float> originals_;
  CombinedChange combined_;
};

}  // namespace wordkiln
