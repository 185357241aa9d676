#include "wordkiln/optim/shared_rows.h"

#include <algorithm>

namespace wordkiln {
namespace {

// Hot and cold ids alternate at random, so nothing here branches on which it has.
template <class T>
class RowFinder {
 public:
  RowFinder(MatrixView<T> copies, uint32_t first_hot, MatrixView<T> shared)
      : starts_{shared.data, copies.data},
        firsts_{0, first_hot},
        hot_(copies.rows),
        stride_(shared.stride) {}

  bool is_hot(uint32_t id) const { return id - firsts_[1] < hot_; }
  T* operator()(uint32_t id) const {
    const size_t side = is_hot(id) ? 1 : 0;
    return starts_[side] + (id - firsts_[side]) * stride_;
  }

 private:
  T* starts_[2];
  uint32_t firsts_[2];
  uint32_t hot_;
  size_t stride_;
};

}  // namespace

void SharedRows::fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) {
  const RowFinder<float> finder(hot_.copies(step), hot_.first(), table_.weights());
  rows.resize(ids.size());
  std::transform(ids.begin(), ids.end(), rows.begin(), finder);
  if (table_.decays()) {
    cold_ids_.resize(ids.size());
    size_t count = 0;
    for (const uint32_t id : ids) {
      cold_ids_[count] = id;
      count += finder.is_hot(id) ? 0 : 1;
    }
    table_.catch_up({cold_ids_.data(), count}, step);
  }
  if (touched_.empty()) return;
  // A needless write would take the line from other cores, and a branch could not be predicted.
  uint8_t elsewhere = 0;
  for (const uint32_t id : ids) {
    uint8_t* const flags[] = {&touched_[id], &elsewhere};
    *flags[touched_[id]] = 1;
  }
}

MatrixView<float> SharedRows::fetch_all(uint64_t step) {
  std::fill(touched_.begin(), touched_.end(), 1);
  if (hot_.copies().rows == table_.weights().rows) return hot_.copies(step);
  table_.catch_up_all(step);
  return table_.weights();
}

void SharedRows::prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) {
  const MatrixView<float> weights = table_.weights();
  const std::span<const uint32_t> newcomers = recent_.newcomers(ids);
  queue.push(newcomers, weights.cols, RowFinder<const float>(hot_.copies(), hot_.first(), weights));
  if (!table_.decays()) return;
  for (const uint32_t id : newcomers) __builtin_prefetch(&table_.stamps()[id], 1);
}

}  // namespace wordkiln
