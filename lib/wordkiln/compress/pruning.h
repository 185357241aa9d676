#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"
#include "wordkiln/model/subword_index.h"

namespace wordkiln {

// A model cut down, with its input table still to be made.
struct Pruned {
  Model model;
  // The rows of the original's table that it needs, in order. Nothing if it has no such table.
  std::optional<std::vector<uint32_t>> rows;
};

// Knows which parts of a model matter most. The parts are the rows of its input table or, where
// that is sparse, single weights. The model must outlive this.
class Pruner {
 public:
  virtual ~Pruner() = default;

  // The numbers of parts that `keep` takes.
  virtual size_t fewest() const { return 1; }
  virtual size_t all() const = 0;
  virtual size_t cols() const = 0;

  virtual Pruned keep(size_t count) const = 0;
  // The input table for a result of `keep` that has rows.
  virtual Matrix<float> table_of(const Pruned& pruned) const = 0;

  // What becomes of a large output table.
  enum class Output { dropped, int8, coded_as_input };
  virtual Output output() const { return Output::int8; }
};

// A table of words and then buckets.
class RowPruner : public Pruner {
 public:
  size_t all() const override { return words() + buckets_.size(); }
  size_t cols() const override { return table_.cols(); }

  Pruned keep(size_t count) const override;

  Matrix<float> table_of(const Pruned& pruned) const override {
    return table_.gather(*pruned.rows);
  }

 protected:
  explicit RowPruner(const Model& model);

  size_t words() const { return model_.words.size(); }
  // In ascending order.
  virtual std::vector<uint32_t> choose_rows(size_t count) const = 0;

  const Model& model_;
  WeightTable table_;
  SubwordIndex index_;
  std::vector<uint32_t> buckets_;  // of the rows after the words
};

// The positions of the `count` highest of `merits`, in ascending order.
std::vector<uint32_t> best_positions(std::span<const float> merits, size_t count);

}  // namespace wordkiln
