#include "wordkiln/optim/shared_rows.h"

#include <algorithm>

namespace wordkiln {

void SharedRows::fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) {
  table_.catch_up(ids, step);
  const MatrixView<float> weights = table_.weights();
  rows.resize(ids.size());
  std::transform(ids.begin(), ids.end(), rows.begin(), [=](uint32_t id) { return weights[id]; });
  if (touched_.empty()) return;
  for (const uint32_t id : ids) {
    if (touched_[id] == 0) touched_[id] = 1;  // a needless write would take the line from others
  }
}

MatrixView<float> SharedRows::fetch_all(uint64_t step) {
  table_.catch_up_all(step);
  std::fill(touched_.begin(), touched_.end(), 1);
  return table_.weights();
}

void SharedRows::prefetch(std::span<const uint32_t> ids, PrefetchQueue& queue) {
  const MatrixView<float> weights = table_.weights();
  for (const uint32_t id : recent_.newcomers(ids)) {
    queue.push(weights[id], weights.cols * sizeof(float));
    if (table_.decays()) __builtin_prefetch(&table_.stamps()[id], 1);
  }
}

}  // namespace wordkiln
