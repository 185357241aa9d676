#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/model/model.h"
#include "wordkiln/model/weight_table.h"

namespace wordkiln {

// A model with this key leaves a bucket without a row out of every mean, as a pruned fastText
// model does. In any other model such a bucket counts as a row of zeros.
inline constexpr const char* kPrunedKey = "pruned";

inline constexpr size_t kMostBuckets = size_t{1} << 28;

// How many buckets n-grams are hashed into; 0 if the model has no hashed n-grams.
size_t bucket_count(const Model& model);

// Rows of the input table that are to be averaged.
struct RowBag {
  std::vector<uint32_t> rows;
  size_t zeros = 0;  // rows of zeros, which count too

  size_t count() const { return rows.size() + zeros; }
  void clear() {
    rows.clear();
    zeros = 0;
  }
  // Sets `mean`, rounding as fastText does. It is zero for an empty bag.
  void average(const WeightTable& table, std::span<float> mean) const;
};

// Finds the input rows of words and of hashed n-grams. Any number of threads may use it at once.
class SubwordIndex {
 public:
  static constexpr uint32_t kNoRow = UINT32_MAX;

  SubwordIndex() = default;
  // Throws Error if the model's words and buckets need more than `table_rows` rows.
  SubwordIndex(const Model& model, size_t table_rows);

  uint32_t buckets() const { return buckets_; }
  uint32_t row_of(uint32_t bucket) const {
    return blocks_.empty() ? words_ + bucket : listed_rows_[place_of(bucket)];
  }

  // Adds the row `id` unless it is Vocabulary::kAbsent, then those of the character n-grams.
  void add_word(uint32_t id, std::string_view word, RowBag& bag) const;
  // The bag's entries from `first` on are buckets. Turns them into rows.
  void resolve(size_t first, RowBag& bag) const;

 private:
  static constexpr uint32_t kBlockBuckets = 32;
  struct Block {
    uint32_t listed = 0;  // a bit for each bucket
    uint32_t end = 0;     // of its buckets' entries in `listed_rows_`
  };

  void list_rows(std::span<const uint32_t> listed);
  // In `listed_rows_`.
  uint32_t place_of(uint32_t bucket) const {
    const Block block = blocks_[bucket / kBlockBuckets];
    const uint32_t from_bucket_on = block.listed >> bucket % kBlockBuckets;
    return (block.end - std::popcount(from_bucket_on)) * (from_bucket_on & 1);
  }

  uint32_t words_ = 0;
  uint32_t buckets_ = 0;
  LengthRange lengths_;
  bool pruned_ = false;
  // Only if the model lists its buckets. A row number for every bucket would not fit the cache.
  std::vector<Block> blocks_;
  std::vector<uint32_t> listed_rows_;  // kNoRow, then the listed buckets' rows in their order
};

}  // namespace wordkiln
