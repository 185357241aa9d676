#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/base/matrix.h"
#include "wordkiln/text/block.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {

// Points to search around, each with the words that must not be among its answers.
class Queries {
 public:
  explicit Queries(size_t dim, RankBy by = RankBy::cosine) : dim_(dim), by_(by) {}

  // `direction` may have any length.
  void add(std::span<const float> direction, std::span<const uint32_t> excluded);

  size_t size() const { return excluded_.size(); }
  MatrixView<const float> directions() const { return {directions_.data(), size(), dim_}; }
  std::span<const uint32_t> excluded(size_t query) const { return excluded_[query]; }

 private:
  size_t dim_;
  RankBy by_;
  std::vector<float> directions_;
  IdGroups excluded_;
};

// Where the words that are searched around have their vectors.
inline VectorTable query_table(RankBy by) {
  return by == RankBy::context ? VectorTable::input : VectorTable::chosen;
}

// Exact search, as large matrix products. It keeps the threads of its first context.
class NeighborSearch {
 public:
  // So many queries are searched for at once: a square of scores this wide stays in the L2 cache.
  static constexpr size_t kTile = 320;

  // The candidates are the `count` most frequent words, or all if there are fewer.
  NeighborSearch(const WordVectors& vectors, size_t count, const Context& context);
  // The candidates are the words `among`, or all if that is empty.
  NeighborSearch(const WordVectors& vectors, std::vector<uint32_t> among, const Context& context);
  // The same for the `vectors` of a model. By context the candidates are its output rows, and Error
  // is thrown if it has none.
  NeighborSearch(const Model& model, const WordVectors& vectors, std::vector<uint32_t> among,
                 RankBy by, const Context& context);
  // The candidates are these unit rows, which must outlive it, under these ascending ids. It has
  // only `nearest`, on one thread.
  NeighborSearch(MatrixView<const float> units, std::vector<uint32_t> ids)
      : ids_(std::move(ids)), rows_(Tensor::of(units)) {}

  RankBy by() const { return by_; }
  // The candidates in ascending order, and their vectors at unit length.
  std::span<const uint32_t> ids() const { return ids_; }
  MatrixView<const float> unit_vectors() const { return rows_.matrix<float>(); }

  // The k nearest candidates to each query.
  std::vector<Neighbors> nearest(const Queries& queries, size_t k,
                                 const Context& context = {}) const;
  // How many queries to pass at a time: enough to be fast, and few enough to bound the answers.
  size_t batch_size(size_t k) const;

  // These call `take` for each of `words`, or each word of the model, in order, with its k nearest
  // other candidates.
  using Receiver = std::function<void(uint32_t word, const Neighbors&)>;
  void nearest_to_each(std::span<const uint32_t> words, size_t k, const Receiver& take,
                       const Context& context = {}) const;
  void nearest_to_all(size_t k, const Receiver& take, const Context& context = {}) const;

 private:
  void keep_candidates(std::vector<uint32_t> among);
  void nearest_by_pairs(size_t k, const Receiver& take, const Context& context) const;

  const WordVectors* vectors_ = nullptr;
  RankBy by_ = RankBy::cosine;
  std::vector<uint32_t> ids_;
  Tensor rows_;
  size_t threads_ = 1;
};

}  // namespace wordkiln
