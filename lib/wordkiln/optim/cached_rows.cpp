#include "wordkiln/optim/cached_rows.h"

#include <numeric>

namespace wordkiln {

CachedRows::CachedRows(const SparseSgd<float>& table)
    : table_(table),
      copies_(table.weights().rows, table.weights().cols,
              {.variant = RowVariant::cache, .source = table.weights()}) {}

void CachedRows::start_round(uint64_t first_step) {
  copies_.clear();
  first_step_ = first_step;
}

void CachedRows::fetch(std::span<const uint32_t> ids, uint64_t /*step*/,
                       std::vector<float*>& rows) {
  const size_t held = copies_.ids().size();
  copies_.fetch(ids, rows);
  if (!table_.decays()) return;
  const MatrixView<float> slots = copies_.slots();
  for (size_t slot = held; slot < slots.rows; ++slot) {
    table_.catch_up_copy(copies_.ids()[slot], first_step_, slots[slot]);
  }
}

MatrixView<float> CachedRows::fetch_all(uint64_t step) {
  if (copies_.ids().empty()) {  // slots follow first touch, so these come out in the table's order
    std::vector<uint32_t> all(copies_.height());
    std::iota(all.begin(), all.end(), 0);
    std::vector<float*> rows;
    fetch(all, step, rows);
  }
  return copies_.slots();
}

void CachedRows::prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) {
  const MatrixView<float> shared = table_.weights();
  const MatrixView<float> slots = copies_.slots();
  for (const uint32_t id : recent_.newcomers(ids)) {
    const uint32_t slot = copies_.index().slot_of(id);
    queue.push(slot < slots.rows ? slots[slot] : shared[id], shared.cols * sizeof(float));
  }
}

}  // namespace wordkiln
