#pragma once

#include "wordkiln/optim/hot_rows.h"
#include "wordkiln/optim/recent_ids.h"
#include "wordkiln/optim/row_access.h"
#include "wordkiln/optim/sparse_sgd.h"

namespace wordkiln {

// Lock-free access to a table that all threads share.
//
// This is the project's one deliberate data race. The pointers that it hands out let threads read
// and add to the same row at once, so now and then an addition is lost or a row is read half
// updated; two threads that merge one hot row at the same instant may lose one's change since its
// last merge. SGD absorbs that as noise, and a lock would cost more than the update. Stamps are
// atomic, so no step's decay is applied twice. `deterministic` avoids this class.
class SharedRows final : public RowAccess {
 public:
  // If `touched` is not empty, each fetched row's entry is set.
  SharedRows(const SparseSgd<float>& table, std::span<uint8_t> touched, HotRowPlan hot = {})
      : table_(table), touched_(touched), hot_(table, hot) {}

  // The owner has these merged after each chunk, and before anything else reads the table.
  HotRows& hot_rows() { return hot_; }

  void fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) override;
  MatrixView<float> fetch_all(uint64_t step) override;
  void prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) override;

 private:
  SparseSgd<float> table_;
  std::span<uint8_t> touched_;
  HotRows hot_;
  RecentIds recent_;
  std::vector<uint32_t> cold_ids_;
};

}  // namespace wordkiln
