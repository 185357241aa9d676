#include "wordkiln/optim/hot_rows.h"

#include <algorithm>
#include <iterator>
#include <numeric>

#include "wordkiln/kernels/prefetch_queue.h"

namespace wordkiln {
namespace {

// However short the wait must be, this many times the busiest rows are worth a copy.
constexpr size_t kLeastReach = 4;
// How many rows ahead of the merge to request.
constexpr size_t kLookAhead = 4;

std::vector<uint32_t> all_ids(size_t count) {
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

}  // namespace

HotRows::HotRows(const SparseSgd<float>& table, HotRowPlan plan)
    : table_(table.from_row(plan.first)),
      plan_(plan),
      copies_(
          std::min(plan.busiest * std::max(plan.longest_wait, kLeastReach), table_.weights().rows),
          table.weights().cols),
      originals_(copies_.rows(), copies_.cols()),
      merged_(all_ids(copies_.rows())),
      combined_(copies_.cols()) {}

void HotRows::merge_due_rows() {
  ++chunks_;
  std::vector<uint32_t> due;
  for (size_t first = 0, tier = 1; first < copies_.rows();
       first = tier * plan_.busiest, tier *= 2) {
    const size_t wait = std::min(tier, plan_.longest_wait);
    const size_t end = std::min(tier * plan_.busiest, copies_.rows());
    for (size_t id = first + chunks_ % wait; id < end; id += wait) due.push_back(id);
  }
  merge(due);
}

void HotRows::merge_all_rows() { merge(all_ids(copies_.rows())); }

void HotRows::merge(const std::vector<uint32_t>& wanted) {
  std::vector<uint32_t> ids;
  std::ranges::set_difference(wanted, merged_, std::back_inserter(ids));
  const MatrixView<float> shared = table_.weights();
  for (size_t k = 0; k < ids.size(); ++k) {
    if (k + kLookAhead < ids.size()) {
      prefetch_row(shared.row(ids[k + kLookAhead]));
      prefetch_row(originals_.view().row(ids[k + kLookAhead]));
    }
    const uint32_t id = ids[k];
    combined_.add_difference(copies_[id], originals_[id]);
    combined_.add_difference(shared[id], originals_[id]);
    combined_.apply_to(originals_[id]);
    std::copy_n(originals_[id], shared.cols, shared[id]);
  }
  const auto middle = merged_.insert(merged_.end(), ids.begin(), ids.end());
  std::inplace_merge(merged_.begin(), middle, merged_.end());
}

void HotRows::take_copies(uint64_t step) {
  table_.catch_up(merged_, step);
  for (const uint32_t id : merged_) {
    std::copy_n(table_.weights()[id], copies_.cols(), originals_[id]);
    std::copy_n(originals_[id], copies_.cols(), copies_[id]);
  }
  merged_.clear();
}

}  // namespace wordkiln
