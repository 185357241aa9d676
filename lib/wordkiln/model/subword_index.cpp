#include "wordkiln/model/subword_index.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {

bool is_fasttext_classifier(const Options& options) {
  return options.model == ModelKind::classifier && options.compatible == Compatibility::fasttext;
}

size_t bucket_count(const Options& options) {
  const bool spells = options.char_ngrams.max > 0;
  if (is_fasttext_classifier(options))
    return spells || options.word_ngrams > 1 ? options.buckets : 0;
  const bool embeds = options.model == ModelKind::skipgram || options.model == ModelKind::cbow;
  return embeds && spells ? options.buckets : 0;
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
      buckets_(bucket_count(model.options)),
      lengths_(model.options.char_ngrams),
      pruned_(model.facts.contains(kPrunedFact)) {
  const bool is_listed = buckets_ > 0 && model.tensors.contains(kSubwordBuckets);
  std::span<const uint32_t> listed;
  if (is_listed) listed = model.tensor(kSubwordBuckets).list<uint32_t>();
  const size_t needed = size_t{words_} + (is_listed ? listed.size() : buckets_);
  if (table_rows < needed) {
    throw Error("the model needs {} input rows but has {}; the file is damaged", needed,
                table_rows);
  }
  if (!is_listed) return;
  if (buckets_ > kMostBuckets) {
    throw Error("the model has {} buckets, and the limit is {}", buckets_, kMostBuckets);
  }
  listed_rows_ = Matrix<uint32_t>(1, buckets_);
  for (uint32_t i = 0; i < listed.size(); ++i) {
    if (listed[i] >= buckets_) {
      throw Error("the model lists bucket {} of {}; the file is damaged", listed[i], buckets_);
    }
    listed_rows_[0][listed[i]] = words_ + i + 1;
  }
}

void SubwordIndex::add_word(uint32_t id, std::string_view word, RowBag& bag) const {
  if (id != Vocabulary::kAbsent) bag.rows.push_back(id);
  const size_t first = bag.rows.size();
  append_ngram_buckets(word, lengths_, buckets_, bag.rows);
  resolve(first, bag);
}

void SubwordIndex::resolve(size_t first, RowBag& bag) const {
  size_t kept = first;
  for (size_t i = first; i < bag.rows.size(); ++i) {  // without a branch, which would be random
    bag.rows[kept] = row_of(bag.rows[i]);
    kept += bag.rows[kept] != kNoRow ? 1 : 0;
  }
  if (!pruned_) bag.zeros += bag.rows.size() - kept;
  bag.rows.resize(kept);
}

}  // namespace wordkiln
