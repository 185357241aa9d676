#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "wordkiln/vectors/neighbors.h"

namespace wordkiln {

// The ids of a sequence's items, oldest first. Vocabulary::kAbsent stands for an unknown one.
using History = std::vector<uint32_t>;

// Ranks what may come next, leaving out what a history has. The model must outlive it.
class ItemRanker {
 public:
  // Answers come from the items `among`, or from all if that is empty.
  ItemRanker(const Model& model, std::vector<uint32_t> among, RankBy by, const Context& context);
  ItemRanker(const ItemRanker&) = delete;

  History history_of(const Record& record) const;
  size_t batch_size(size_t k) const { return search_.batch_size(k); }

  // A history with no known item gets `popular`.
  std::vector<Neighbors> rank(std::span<const History> histories, size_t k,
                              const Context& context) const;
  // The most frequent items, with scores of 0.
  Neighbors popular(const History& history, size_t k) const;

 private:
  TokenizerKind tokenizer_;
  RankBy by_;
  WordVectors items_;
  NeighborSearch search_;
};

bool has_known_item(const History& history);

}  // namespace wordkiln
