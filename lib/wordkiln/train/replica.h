#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wordkiln/base/cluster.h"
#include "wordkiln/kernels/row_sparse.h"
#include "wordkiln/train/runner.h"

namespace wordkiln {

// One rank's copy of a table, and the rows as all ranks last agreed on them.
class Replica {
 public:
  // Every rank's `table` must hold the same values now.
  Replica(const SparseSgd<float>& table, const Schedule& schedule, Cluster& ranks);

  // The table for this rank to train, which notes the rows that it touches.
  LiveTable live() { return {table_, touched_}; }

  // Makes all ranks agree on the first `rows` rows, as of `step`. A rank sends its change to each
  // row that it touched to the row's owner, which combines the changes and tells everyone.
  void synchronise(size_t rows, uint64_t step);

 private:
  void send_changes(size_t begin, size_t end, uint64_t step);
  void combine_changes();
  void adopt_changes(uint64_t step);

  Cluster& ranks_;
  SparseSgd<float> table_;
  std::vector<uint8_t> touched_;
  Matrix<float> agreed_rows_;
  std::vector<uint64_t> agreed_stamps_;
  SparseSgd<float> agreed_;
  RowSparseMatrix<float> owned_changes_;
  std::vector<std::string> sent_;
  std::vector<std::string> received_;
};

}  // namespace wordkiln
