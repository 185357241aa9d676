#include "wordkiln/optim/cached_rows.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace wordkiln {
namespace {

constexpr size_t kSlotsAhead = 64;
constexpr size_t kSlotsAtOnce = 15;

}  // namespace

CachedRows::CachedRows(const SparseSgd<float>& table)
    : table_(table),
      copies_(table.weights().rows, table.weights().cols,
              {.variant = RowVariant::cache, .source = table.weights()}) {}

void CachedRows::start_round(uint64_t first_step) {
  copies_.clear();
  first_step_ = first_step;
  requested_slots_ = 0;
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
  const MatrixView<const float> storage = copies_.storage();
  const MatrixView<const float> homes[] = {storage, table_.weights()};
  const std::span<const uint32_t> slots = copies_.index().slots();
  const std::span<const uint32_t> newcomers = recent_.newcomers(ids);
  queue.push(newcomers, storage.cols, [&](uint32_t id) {
    const uint32_t places[] = {slots[id], id};  // a branch here could not be predicted
    const size_t home = places[0] == RowIndex::kAbsent ? 1 : 0;
    return homes[home][places[home]];
  });

  // The next slots were last read by whichever core merged them.
  const size_t end = std::min(copies_.ids().size() + kSlotsAhead, storage.rows);
  if (end < requested_slots_ + kSlotsAtOnce) return;
  spare_slots_.resize(end - requested_slots_);
  std::iota(spare_slots_.begin(), spare_slots_.end(), std::exchange(requested_slots_, end));
  queue.push(spare_slots_, storage.cols, [&](uint32_t slot) { return storage[slot]; });
}

}  // namespace wordkiln
