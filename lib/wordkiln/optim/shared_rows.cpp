#include "wordkiln/optim/shared_rows.h"

#include <algorithm>

namespace wordkiln {

void SharedRows::fetch(std::span<const uint32_t> ids, uint64_t step, std::vector<float*>& rows) {
  const MatrixView<float> weights = table_.weights();
  const MatrixView<float> copies = hot_.copies(step);
  rows.resize(ids.size());
  // Hot and cold ids alternate at random, so neither loop branches on which it has.
  float* const starts[] = {copies.data, weights.data};
  for (size_t k = 0; k < ids.size(); ++k) {
    const uint32_t id = ids[k];
    rows[k] = starts[id >= copies.rows ? 1 : 0] + id * weights.stride;
  }
  if (table_.decays()) {
    cold_ids_.resize(ids.size());
    size_t count = 0;
    for (const uint32_t id : ids) {
      cold_ids_[count] = id;
      count += id >= copies.rows ? 1 : 0;
    }
    table_.catch_up({cold_ids_.data(), count}, step);
  }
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
  for (const uint32_t id : recent_.newcomers(ids, hot_.size())) {
    queue.push(weights[id], weights.cols * sizeof(float));
    if (table_.decays()) __builtin_prefetch(&table_.stamps()[id], 1);
  }
}

}  // namespace wordkiln
