#include "wordkiln/classifier/node_logits.h"

#include <algorithm>

#include "wordkiln/kernels/bfloat16.h"

namespace wordkiln {

NodeLogits::NodeLogits(const Model& model, const Tree& tree)
    : rows_(model, tree.size()),
      index_(std::make_shared<const Index>(make_index(rows_, tree))),
      list_size_(tree.rows() + 1),
      logits_(tree.size()) {}

NodeLogits::Index NodeLogits::make_index(const SparseRows& rows, const Tree& tree) {
  std::vector<uint32_t> firsts;  // of each inner node's children
  for (size_t node = 0; node < tree.size(); ++node) {
    if (!tree.is_leaf(node)) firsts.push_back(tree.first_child(node));
  }
  firsts.push_back(tree.size());

  // A list is never larger than its row, nor made for a row that is quickly searched.
  constexpr size_t kShortRow = 32;
  const size_t least = std::max(firsts.size() * 2 / 3, kShortRow);
  Index index{std::vector<uint32_t>(rows.size(), kNoList)};
  uint32_t lists = 0;
  for (size_t id = 0; id < rows.size(); ++id) {
    if (rows[id].size >= least) index.list_of[id] = lists++;
  }
  index.starts.reserve(lists * firsts.size());
  for (size_t id = 0; id < rows.size(); ++id) {
    if (index.list_of[id] == kNoList) continue;
    const SparseRows::Row row = rows[id];
    uint32_t at = 0;
    for (const uint32_t first : firsts) {
      while (at < row.size && row.columns[at] < first) ++at;
      index.starts.push_back(at);
    }
  }
  return index;
}

void NodeLogits::start(const IdGroups& vector) {
  listed_.clear();
  others_.clear();
  for (size_t e = 0; e < vector.ids.size(); ++e) {
    const uint32_t id = vector.ids[e];
    if (const uint32_t list = index_->list_of[id]; list != kNoList) {
      listed_.push_back({&index_->starts[list * list_size_], rows_[id], vector.values[e]});
    } else {
      others_.ids.push_back(id);
      others_.values.push_back(vector.values[e]);
    }
  }
}

// Nearly every read here misses the cache, so all runs of weights are requested before any is used.
void NodeLogits::visit(const Tree& tree, std::span<const uint32_t> parents) {
  constexpr size_t kRunsAtOnce = 512;
  const size_t step = 1 + kRunsAtOnce / (listed_.size() + 1);
  for (size_t done = 0; done < parents.size(); done += step) {
    const auto some = parents.subspan(done, std::min(step, parents.size() - done));
    runs_.resize(some.size() * listed_.size());
    size_t count = 0;
    for (const uint32_t parent : some) {
      for (const auto& [starts, row, value] : listed_)
        __builtin_prefetch(starts + tree.row(parent));
    }
    for (const uint32_t parent : some) {
      const uint32_t place = tree.row(parent);
      for (const auto& [starts, row, value] : listed_) {
        const uint32_t begin = starts[place];
        const Run run{row.columns + begin, row.values + begin, starts[place + 1] - begin, value};
        __builtin_prefetch(run.columns);
        __builtin_prefetch(run.columns + run.size);
        __builtin_prefetch(run.values);
        runs_[count] = run;
        count += run.size > 0 ? 1 : 0;
      }
    }
    for (const uint32_t parent : some) {
      const auto sums =
          std::span(logits_).subspan(tree.first_child(parent), tree.child_count(parent));
      std::fill(sums.begin(), sums.end(), 0.0F);
      rows_.add_columns(others_, tree.first_child(parent), sums);
    }
    float* logits = logits_.data();
    for (const auto [columns, values, size, value] : std::span(runs_).first(count)) {
      for (size_t e = 0; e < size; ++e) logits[columns[e]] += value * BFloat16{values[e]}.widen();
    }
  }
}

}  // namespace wordkiln
