#include "wordkiln/compress/pruning.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/text/subwords.h"

namespace wordkiln {

RowPruner::RowPruner(const Model& model)
    : model_(model), table_(model, kInputTable), index_(model, table_.rows()) {
  if (index_.buckets() > 0 && model.tensors.contains(kSubwordBuckets)) {
    const auto listed = model.tensor(kSubwordBuckets).list<uint32_t>();
    buckets_.assign(listed.begin(), listed.end());
  } else {
    buckets_.resize(index_.buckets());
    std::iota(buckets_.begin(), buckets_.end(), 0);
  }
}

Pruned RowPruner::keep(size_t count) const {
  Pruned pruned{model_, choose_rows(count)};
  erase_table(pruned.model, kInputTable);
  if (count == all()) return pruned;
  pruned.model.words = {};
  std::vector<uint32_t> buckets;
  for (const uint32_t row : *pruned.rows) {
    if (row < words()) {
      pruned.model.words.add(model_.words[row], model_.words.counts()[row]);
    } else {
      buckets.push_back(buckets_[row - words()]);
    }
  }
  if (index_.buckets() > 0) pruned.model.tensors[kSubwordBuckets] = Tensor::of(std::move(buckets));

  return pruned;
}

std::vector<uint32_t> best_positions(std::span<const float> merits, size_t count) {
  std::vector<uint32_t> positions;
  if (count == 0) return positions;
  std::vector<float> ranked(merits.begin(), merits.end());
  const auto last = ranked.begin() + static_cast<ptrdiff_t>(count - 1);
  std::nth_element(ranked.begin(), last, ranked.end(), std::greater());
  const float least = *last;
  auto ties = std::count(ranked.begin(), last + 1, least);
  for (uint32_t at = 0; at < merits.size(); ++at) {
    if (merits[at] > least || (merits[at] == least && ties-- > 0)) positions.push_back(at);
  }
  return positions;
}

}  // namespace wordkiln
