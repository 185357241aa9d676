#include "wordkiln/model/subword_index.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {

size_t bucket_count(const Model& model) {
  const Options& options = model.options;
  const bool has_ngrams = options.char_ngrams.max > 0 || options.word_ngrams > 1;
  return has_ngrams && !model.tensors.contains(kFeatureKeys) ? options.buckets : 0;
}

void RowBag::average(const WeightTable& table, std::span<float> mean) const {
  if (count() == 1 && zeros == 0) return table.copy_row(rows[0], mean.data());
  std::fill(mean.begin(), mean.end(), 0.0F);
  if (rows.empty()) return;
  table.add_rows(rows, nullptr, mean.data());
  const auto share = static_cast<float>(1.0 / static_cast<double>(count()));
  for (float& value : mean) value *= share;
}

SubwordIndex::SubwordIndex(const Model& model, size_t table_rows)
    : words_(model.words.size()),
      buckets_(bucket_count(model)),
      lengths_(model.options.char_ngrams),
      pruned_(model.metadata.contains(kPrunedKey)) {
  const bool is_listed = buckets_ > 0 && model.tensors.contains(kSubwordBuckets);
  std::span<const uint32_t> listed;
  if (is_listed) listed = model.tensor(kSubwordBuckets).list<uint32_t>();
  const size_t needed = size_t{words_} + (is_listed ? listed.size() : buckets_);
  if (table_rows < needed) {
    throw Error("the model needs {} input rows but has {}; the file is damaged", needed,
                table_rows);
  }
  if (is_listed) list_rows(listed);
}

void SubwordIndex::list_rows(std::span<const uint32_t> listed) {
  if (buckets_ > kMostBuckets) {
    throw Error("the model has {} buckets, and the limit is {}", buckets_, kMostBuckets);
  }
  blocks_.resize(divide_up(buckets_, kBlockBuckets));
  for (const uint32_t bucket : listed) {
    if (bucket >= buckets_) {
      throw Error("the model lists bucket {} of {}; the file is damaged", bucket, buckets_);
    }
    blocks_[bucket / kBlockBuckets].listed |= 1U << bucket % kBlockBuckets;
  }
  uint32_t end = 1;
  for (Block& block : blocks_) block.end = end += std::popcount(block.listed);
  listed_rows_.assign(end, kNoRow);
  for (uint32_t i = 0; i < listed.size(); ++i) listed_rows_[place_of(listed[i])] = words_ + i;
}

void SubwordIndex::add_word(uint32_t id, std::string_view word, RowBag& bag) const {
  if (id != Vocabulary::kAbsent) bag.rows.push_back(id);
  const size_t first = bag.rows.size();
  append_ngram_buckets(word, lengths_, buckets_, bag.rows);
  resolve(first, bag);
}

void SubwordIndex::resolve(size_t first, RowBag& bag) const {
  if (!blocks_.empty()) {
    // Most buckets of a pruned model have no row. In a loop that does nothing but leave those out,
    // and without a branch, the lookups overlap.
    size_t kept = first;
    for (const uint32_t bucket : std::span(bag.rows).subspan(first)) {
      bag.rows[kept] = bucket;
      kept += blocks_[bucket / kBlockBuckets].listed >> bucket % kBlockBuckets & 1;
    }
    if (!pruned_) bag.zeros += bag.rows.size() - kept;
    bag.rows.resize(kept);
  }
  for (uint32_t& entry : std::span(bag.rows).subspan(first)) entry = row_of(entry);
}

}  // namespace wordkiln
