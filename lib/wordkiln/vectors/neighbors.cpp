#include "wordkiln/vectors/neighbors.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <mutex>
#include <numeric>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/kernels/blas.h"

namespace wordkiln {
namespace {

constexpr size_t kTile = NeighborSearch::kTile;
constexpr size_t kRun = 32;  // cosines that are compared with their thresholds at once
static_assert(kTile % kRun == 0);

// The k best candidates so far for each of many queries. A list grows to 2k and is then cut to its
// best k, which costs less than keeping a heap.
class Shortlists {
 public:
  Shortlists(size_t queries, size_t k)
      : k_(k),
        thresholds_(round_up(queries, kRun), -std::numeric_limits<float>::infinity()),
        sizes_(queries),
        entries_(queries * 2 * k) {}

  // A cosine below its query's threshold cannot be among the best.
  const float* thresholds() const { return thresholds_.data(); }

  void add(size_t query, Neighbor candidate) {
    Neighbor* list = list_of(query);
    list[sizes_[query]++] = candidate;
    if (sizes_[query] < 2 * k_) return;
    std::nth_element(list, list + k_ - 1, list + 2 * k_, kNearer);
    thresholds_[query] = list[k_ - 1].cosine;
    sizes_[query] = k_;
  }

  Neighbors best(size_t query, RankBy by) {
    Neighbor* list = list_of(query);
    std::sort(list, list + sizes_[query], kNearer);
    Neighbors result(list, list + std::min(k_, sizes_[query]));
    if (by != RankBy::cosine) return result;
    for (Neighbor& neighbor : result) neighbor.cosine = std::clamp(neighbor.cosine, -1.0F, 1.0F);
    return result;
  }

 private:
  static constexpr auto kNearer = [](Neighbor a, Neighbor b) {
    return a.cosine != b.cosine ? a.cosine > b.cosine : a.id < b.id;
  };
  Neighbor* list_of(size_t query) { return &entries_[query * 2 * k_]; }

  size_t k_;
  std::vector<float> thresholds_;
  std::vector<size_t> sizes_;
  std::vector<Neighbor> entries_;
};

// Calls visit(column) for each cosine of a tile's row that reaches threshold_of(column). Few do, so
// they are found by a loop without branches, which the compiler vectorises.
template <class Threshold, class Visit>
void for_each_reaching(std::span<const float> cosines, Threshold threshold_of, Visit visit) {
  static constexpr auto kBits = [] {
    std::array<uint32_t, kRun> bits{};
    for (size_t i = 0; i < kRun; ++i) bits[i] = uint32_t{1} << i;
    return bits;
  }();
  const float* padded = cosines.data();
  for (size_t first = 0; first < cosines.size(); first += kRun) {
    uint32_t hits = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < kRun; ++i) {
      hits |= kBits[i] & -static_cast<uint32_t>(padded[first + i] >= threshold_of(first + i));
    }
    for (; hits != 0; hits &= hits - 1) {
      const size_t column = first + std::countr_zero(hits);
      if (column < cosines.size()) visit(column);
    }
  }
}

MatrixView<const float> tile_of(MatrixView<const float> rows, size_t first) {
  return rows.slice(first, std::min(kTile, rows.rows - first));
}

// The cosine of each row of `a` with each row of `b`, in a corner of `scratch`.
MatrixView<const float> cosines_of(MatrixView<const float> a, MatrixView<const float> b,
                                   Matrix<float>& scratch) {
  const MatrixView<float> cosines{scratch[0], a.rows, b.rows, scratch.stride()};
  multiply(a, b, cosines, {.transpose_b = true});
  return cosines;
}

std::vector<uint32_t> first_ids(size_t count) {
  std::vector<uint32_t> ids(count);
  std::iota(ids.begin(), ids.end(), 0);
  return ids;
}

Matrix<float> output_rows(const Model& model, const WordVectors& vectors,
                          std::span<const uint32_t> ids) {
  if (&vectors.words() == &model.words && model.labels.empty() &&
      model.options.loss != LossKind::hsigmoid && has_table(model, kInputTable) &&
      has_table(model, kOutputTable)) {
    const WeightTable output(model, kOutputTable);
    if (output.rows() == vectors.size() && output.cols() == vectors.dim())
      return output.gather(ids);
  }
  throw Error(
      "ranking by context needs an input and an output row for each word, as skipgram and cbow "
      "have unless they use hsigmoid or are exported or quantized; pass $by cosine");
}

}  // namespace

void Queries::add(std::span<const float> direction, std::span<const uint32_t> excluded) {
  directions_.insert(directions_.end(), direction.begin(), direction.end());
  if (by_ == RankBy::cosine) normalize(std::span(directions_).last(dim_));
  const auto first = excluded_.ids.insert(excluded_.ids.end(), excluded.begin(), excluded.end());
  std::sort(first, excluded_.ids.end());
  excluded_.end_group();
}

NeighborSearch::NeighborSearch(const WordVectors& vectors, size_t count, const Context& context)
    : NeighborSearch(vectors, first_ids(std::min(count, vectors.size())), context) {}

NeighborSearch::NeighborSearch(const WordVectors& vectors, std::vector<uint32_t> among,
                               const Context& context)
    : vectors_(&vectors), threads_(context.thread_count()) {
  keep_candidates(std::move(among));
  rows_ = Tensor::of(vectors.unit_vectors(ids_, context));
}

NeighborSearch::NeighborSearch(const Model& model, const WordVectors& vectors,
                               std::vector<uint32_t> among, RankBy by, const Context& context)
    : vectors_(&vectors), by_(by), threads_(context.thread_count()) {
  keep_candidates(std::move(among));
  rows_ = Tensor::of(by == RankBy::cosine ? vectors.unit_vectors(ids_, context)
                                          : output_rows(model, vectors, ids_));
}

void NeighborSearch::keep_candidates(std::vector<uint32_t> among) {
  ids_ = among.empty() ? first_ids(vectors_->size()) : std::move(among);
  std::sort(ids_.begin(), ids_.end());
  ids_.erase(std::unique(ids_.begin(), ids_.end()), ids_.end());
}

size_t NeighborSearch::batch_size(size_t k) const {
  constexpr size_t kMostAnswers = size_t{1} << 22;
  const size_t answers_each = std::max<size_t>(1, std::min(k, ids_.size()));
  return std::clamp<size_t>(kMostAnswers / answers_each, 1, 8 * kTile * threads_);
}

std::vector<Neighbors> NeighborSearch::nearest(const Queries& queries, size_t k,
                                               const Context& context) const {
  std::vector<Neighbors> answers(queries.size());
  k = std::min(k, ids_.size());
  if (k == 0) return answers;
  parallel_for(divide_up(queries.size(), kTile), threads_, [&](size_t tile, size_t) {
    const size_t first_query = tile * kTile;
    const auto directions = tile_of(queries.directions(), first_query);
    Shortlists lists(directions.rows, k);
    Matrix<float> scratch(directions.rows, kTile);
    for (size_t first = 0; first < ids_.size(); first += kTile) {
      context.check_stop();
      const auto cosines = cosines_of(directions, tile_of(unit_vectors(), first), scratch);
      for (size_t row = 0; row < cosines.rows; ++row) {
        const auto excluded = queries.excluded(first_query + row);
        for_each_reaching(
            cosines.row(row), [&](size_t) { return lists.thresholds()[row]; },
            [&](size_t column) {
              const uint32_t id = ids_[first + column];
              if (std::binary_search(excluded.begin(), excluded.end(), id)) return;
              lists.add(row, {id, cosines[row][column]});
            });
      }
    }
    for (size_t row = 0; row < directions.rows; ++row)
      answers[first_query + row] = lists.best(row, by_);
  });
  return answers;
}

void NeighborSearch::nearest_to_each(std::span<const uint32_t> words, size_t k,
                                     const Receiver& take, const Context& context) const {
  std::vector<float> vector(vectors_->dim());
  while (!words.empty()) {
    const auto batch = words.first(std::min(words.size(), batch_size(k)));
    words = words.subspan(batch.size());
    Queries queries(vectors_->dim(), by_);
    for (const uint32_t word : batch) {
      vectors_->copy_vector(word, vector);
      queries.add(vector, {&word, 1});
    }
    const std::vector<Neighbors> answers = nearest(queries, k, context);
    for (size_t i = 0; i < batch.size(); ++i) take(batch[i], answers[i]);
  }
}

void NeighborSearch::nearest_to_all(size_t k, const Receiver& take, const Context& context) const {
  const size_t words = vectors_->size();
  k = std::min(k, ids_.size());
  // Going by pairs halves the arithmetic, but holds a shortlist for every word at once.
  const bool lists_fit = words * k <= usable_memory() / 8 / (2 * sizeof(Neighbor));
  if (k > 0 && by_ == RankBy::cosine && ids_.size() == words && lists_fit) {
    nearest_by_pairs(k, take, context);
  } else {
    nearest_to_each(first_ids(words), k, take, context);
  }
}

// Computes each tile on or above the diagonal once, and offers each cosine to both of its words.
// Words of like frequency tend to be near, so tiles close to the diagonal go first: they raise the
// thresholds early.
void NeighborSearch::nearest_by_pairs(size_t k, const Receiver& take,
                                      const Context& context) const {
  const size_t tiles = divide_up(ids_.size(), kTile);
  Shortlists lists(ids_.size(), k);
  std::vector<std::mutex> list_locks(tiles);
  std::vector<Matrix<float>> scratch(threads_);
  for (auto& matrix : scratch) matrix = Matrix<float>(kTile, kTile);

  parallel_for(tiles * tiles, threads_, [&](size_t index, size_t thread) {
    const size_t row_tile = index % tiles;
    const size_t column_tile = row_tile + index / tiles;
    if (column_tile >= tiles) return;
    context.check_stop();
    const uint32_t top = row_tile * kTile;
    const uint32_t left = column_tile * kTile;
    const auto cosines =
        cosines_of(tile_of(unit_vectors(), top), tile_of(unit_vectors(), left), scratch[thread]);

    const std::lock_guard row_lock(list_locks[row_tile]);
    std::unique_lock column_lock(list_locks[column_tile], std::defer_lock);
    if (column_tile != row_tile) column_lock.lock();
    const float* thresholds = lists.thresholds();
    for (size_t row = 0; row < cosines.rows; ++row) {
      const uint32_t a = top + row;
      for_each_reaching(
          cosines.row(row),
          [&](size_t column) { return std::min(thresholds[a], thresholds[left + column]); },
          [&](size_t column) {
            const uint32_t b = left + column;
            const float cosine = cosines[row][column];
            if (b > a && cosine >= thresholds[a]) lists.add(a, {b, cosine});
            if (b > a && cosine >= thresholds[b]) lists.add(b, {a, cosine});
          });
    }
  });
  for (uint32_t word = 0; word < ids_.size(); ++word) take(word, lists.best(word, by_));
}

}  // namespace wordkiln
