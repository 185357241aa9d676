#include "wordkiln/classifier/node_logits.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

#include "wordkiln/kernels/bfloat16.h"
#include "wordkiln/kernels/float4.h"

namespace wordkiln {
namespace {

constexpr size_t kDenseLanes = 8;

}  // namespace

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
  Index index{.place_of = std::vector<uint32_t>(rows.size(), kSearched), .dense_starts = {0}};
  std::vector<uint32_t> dense_column(tree.size());
  for (size_t k = 0; k + 1 < firsts.size(); ++k) {
    std::iota(dense_column.begin() + firsts[k], dense_column.begin() + firsts[k + 1],
              index.dense_starts.back());
    index.dense_starts.push_back(index.dense_starts.back() +
                                 round_up(firsts[k + 1] - firsts[k], kDenseLanes));
  }

  // Neither is much larger than its row, nor made for a row that is quickly searched.
  constexpr size_t kShortRow = 32;
  constexpr size_t kLeastDenseShare = 8;  // one column in so many
  const size_t least_listed = std::max(firsts.size() * 2 / 3, kShortRow);
  const size_t least_dense =
      std::max<size_t>(index.dense_starts.back() / kLeastDenseShare, least_listed);
  std::vector<uint32_t> dense;
  std::vector<uint32_t> listed;
  for (size_t id = 0; id < rows.size(); ++id) {
    if (rows[id].size >= least_listed)
      (rows[id].size >= least_dense ? dense : listed).push_back(id);
  }
  index.dense = Matrix<uint16_t>(dense.size(), index.dense_starts.back());
  uint32_t place = 0;
  for (const uint32_t id : dense) {
    const SparseRows::Row row = rows[id];
    for (size_t e = 0; e < row.size; ++e)
      index.dense[place][dense_column[row.columns[e]]] = row.values[e];
    index.place_of[id] = place++;
  }
  index.starts.reserve(listed.size() * firsts.size());
  for (const uint32_t id : listed) {
    const SparseRows::Row row = rows[id];
    uint32_t at = 0;
    for (const uint32_t first : firsts) {
      while (at < row.size && row.columns[at] < first) ++at;
      index.starts.push_back(at);
    }
    index.place_of[id] = place++;
  }
  return index;
}

void NodeLogits::start(const IdGroups& vector) {
  dense_.clear();
  listed_.clear();
  others_.clear();
  const size_t dense_rows = index_->dense.rows();
  for (size_t e = 0; e < vector.ids.size(); ++e) {
    const uint32_t id = vector.ids[e];
    if (const uint32_t place = index_->place_of[id]; place < dense_rows) {
      dense_.push_back({index_->dense[place], vector.values[e]});
    } else if (place != kSearched) {
      listed_.push_back(
          {&index_->starts[(place - dense_rows) * list_size_], rows_[id], vector.values[e]});
    } else {
      others_.ids.push_back(id);
      others_.values.push_back(vector.values[e]);
    }
  }
}

// Each 32 bits hold two weights, of which the second is already nearly a float.
void NodeLogits::sum_dense(size_t place, std::span<float> sums) const {
  for (size_t first = 0; first < sums.size(); first += kDenseLanes) {
    const size_t column = index_->dense_starts[place] + first;
    Float4 halves[2]{};
    for (const auto [weights, value] : dense_) {
      Int4 bits;
      std::memcpy(&bits, weights + column, sizeof bits);
      halves[0] += value * std::bit_cast<Float4>(bits << 16);
      halves[1] += value * std::bit_cast<Float4>(bits & -0x10000);
    }
    for (size_t k = 0; k < std::min(kDenseLanes, sums.size() - first); ++k)
      sums[first + k] = halves[k % 2][k / 2];
  }
}

// Nearly every read here misses the cache, so all runs of weights are requested before any is used.
void NodeLogits::visit(const Tree& tree, std::span<const uint32_t> parents) {
  constexpr size_t kRunsAtOnce = 512;
  const size_t step = 1 + kRunsAtOnce / (dense_.size() + listed_.size() + 1);
  for (size_t done = 0; done < parents.size(); done += step) {
    const auto some = parents.subspan(done, std::min(step, parents.size() - done));
    runs_.resize(some.size() * listed_.size());
    size_t count = 0;
    for (const uint32_t parent : some) {
      for (const auto& [starts, row, value] : listed_)
        __builtin_prefetch(starts + tree.row(parent));
      for (const Dense& row : dense_)
        __builtin_prefetch(row.weights + index_->dense_starts[tree.row(parent)]);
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
      sum_dense(tree.row(parent), sums);
      rows_.add_columns(others_, tree.first_child(parent), sums);
    }
    float* logits = logits_.data();
    for (const auto [columns, values, size, value] : std::span(runs_).first(count)) {
      for (size_t e = 0; e < size; ++e) logits[columns[e]] += value * BFloat16{values[e]}.widen();
    }
  }
}

}  // namespace wordkiln
