#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/prefetch_queue.h"

namespace wordkiln {

// One worker's way to a table that is being trained. It hides whether the rows are shared or
// private copies, and it applies the decay that they are owed. To update a fetched row, add
// -rate * gradient to it; the decay of that step follows when the row is next fetched.
//
// Rows are padded with zeros to whole cache lines, and stay valid until this object's next fetch.
class RowAccess {
 public:
  virtual ~RowAccess() = default;

  // Sets rows[k] to the row ids[k] as step `step` should read it.
  virtual void fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) = 0;
  // The whole table, for those that every block uses in full. Such a table is never `fetch`ed.
  virtual MatrixView<float> fetch_all(uint64_t step) = 0;
  // Queues the memory that a later `fetch` of these ids will read.
  virtual void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) = 0;
};

}  // namespace wordkiln
