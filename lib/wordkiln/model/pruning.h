#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/model/model.h"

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
};

std::unique_ptr<Pruner> make_pruner(const Model& model);
// For a classifier that is not fastText's.
std::unique_ptr<Pruner> make_feature_pruner(const Model& model);

// The positions of the `count` highest of `merits`, in ascending order.
std::vector<uint32_t> best_positions(std::span<const float> merits, size_t count);

}  // namespace wordkiln
