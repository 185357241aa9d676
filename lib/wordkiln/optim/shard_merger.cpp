#include "wordkiln/optim/shard_merger.h"

#include <algorithm>
#include <utility>

#include "wordkiln/kernels/prefetch_queue.h"

namespace wordkiln {
namespace {

// How many rows ahead of the merge to request.
constexpr size_t kLookAhead = 6;

}  // namespace

ShardMerger::ShardMerger(const SparseSgd<float>& table, std::span<uint8_t> touched, Shard shard)
    : table_(table),
      touched_(touched),
      shard_(shard),
      combined_(table.weights().cols),
      rows_(table.weights().rows) {}

void ShardMerger::list_copies(Workers workers) {
  rows_.clear();
  first_copies_.clear();
  copies_.clear();
  for (auto worker = workers.rbegin(); worker != workers.rend(); ++worker) {
    const MatrixView<const float> slots = (*worker)->slots();
    const std::span<const uint32_t> ids = (*worker)->ids();
    own_slots_.resize(ids.size());
    size_t count = 0;
    for (uint32_t slot = 0; slot < ids.size(); ++slot) {  // a branch could not be predicted
      own_slots_[count] = slot;
      count += static_cast<size_t>(shard_.owns(ids[slot]));
    }
    for (const uint32_t slot : std::span(own_slots_).first(count)) {
      const uint32_t place = rows_.add(ids[slot]);
      if (place == first_copies_.size()) first_copies_.push_back(kEnd);
      const uint32_t later = std::exchange(first_copies_[place], copies_.size());
      copies_.push_back({slots[slot], later});
    }
  }
}

void ShardMerger::merge(Workers workers, uint64_t step) {
  list_copies(workers);
  const std::span<const uint32_t> ids = rows_.rows();
  const MatrixView<float> shared = table_.weights();
  table_.catch_up(ids, step);
  for (size_t k = 0; k < ids.size(); ++k) {
    if (const size_t ahead = k + kLookAhead; ahead < ids.size()) {
      prefetch_row(shared.row(ids[ahead]));
      for (uint32_t at = first_copies_[ahead]; at != kEnd; at = copies_[at].next) {
        prefetch_row({copies_[at].values, shared.cols});
      }
    }
    float* row = shared[ids[k]];
    if (!touched_.empty()) touched_[ids[k]] = 1;
    if (const Copy& first = copies_[first_copies_[k]]; first.next == kEnd) {
      std::copy_n(first.values, shared.cols, row);
      continue;
    }
    for (uint32_t at = first_copies_[k]; at != kEnd; at = copies_[at].next) {
      combined_.add_difference(copies_[at].values, row);
    }
    combined_.apply_to(row);
  }
}

}  // namespace wordkiln
