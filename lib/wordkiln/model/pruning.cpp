#include "wordkiln/model/pruning.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "wordkiln/model/fasttext_features.h"
#include "wordkiln/model/table_coding.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {
namespace {

// A table of words and then buckets.
class RowPruner : public Pruner {
 public:
  size_t all() const override { return words() + buckets_.size(); }
  size_t cols() const override { return table_.cols(); }

  Pruned keep(size_t count) const override {
    Pruned pruned{model_, choose_rows(count)};
    erase_table(pruned.model, kInputTable);
    if (count == all()) return pruned;
    pruned.model.words = {};
    std::vector<uint32_t> buckets;
    for (const uint32_t row : *pruned.rows) {
      if (row < words()) {
        pruned.model.words.add(model_.words[row], model_.words.counts()[row]);
      } else {
        buckets.push_back(buckets_[row - words()]);
      }
    }
    if (index_.buckets() > 0)
      pruned.model.tensors[kSubwordBuckets] = Tensor::of(std::move(buckets));
    if (is_fasttext_classifier(model_.options)) pruned.model.facts[kPrunedFact] = "true";
    return pruned;
  }

  Matrix<float> table_of(const Pruned& pruned) const override {
    return table_.gather(*pruned.rows);
  }

 protected:
  explicit RowPruner(const Model& model)
      : model_(model), table_(model, kInputTable), index_(model, table_.rows()) {
    if (index_.buckets() > 0 && model.tensors.contains(kSubwordBuckets)) {
      const auto listed = model.tensor(kSubwordBuckets).list<uint32_t>();
      buckets_.assign(listed.begin(), listed.end());
    } else {
      buckets_.resize(index_.buckets());
      std::iota(buckets_.begin(), buckets_.end(), 0);
    }
  }

  size_t words() const { return model_.words.size(); }
  // In ascending order.
  virtual std::vector<uint32_t> choose_rows(size_t count) const = 0;

  const Model& model_;
  WeightTable table_;
  SubwordIndex index_;
  std::vector<uint32_t> buckets_;  // of the rows after the words
};

// As in fastText: the end of a line, then the longest rows.
class FastTextPruner final : public RowPruner {
 public:
  explicit FastTextPruner(const Model& model) : RowPruner(model), merits_(row_norms(table_)) {
    merits_.resize(all());
    const uint32_t end_of_line = model.words.find(kEndOfLine);
    if (end_of_line != Vocabulary::kAbsent)
      merits_[end_of_line] = std::numeric_limits<float>::max();
  }

 private:
  std::vector<uint32_t> choose_rows(size_t count) const override {
    return best_positions(merits_, count);
  }

  std::vector<float> merits_;
};

// The most frequent words, and up to as many of the buckets that say most about the vocabulary.
class EmbeddingPruner final : public RowPruner {
 public:
  explicit EmbeddingPruner(const Model& model) : RowPruner(model), merits_(buckets_.size()) {
    if (buckets_.empty()) return;
    const std::vector<float> norms = row_norms(table_);
    for (size_t id = 0; id < words(); ++id) {
      for (const uint32_t row : ngram_rows(id).rows)
        merits_[row - words()] += norms[row] * norms[row];
    }
  }

  // A word's own row takes over from its lost buckets, so that its vector stays as it was.
  Matrix<float> table_of(const Pruned& pruned) const override {
    Matrix<float> table = RowPruner::table_of(pruned);
    std::vector<bool> is_kept(all());
    for (const uint32_t row : *pruned.rows) is_kept[row] = true;
    for (size_t id = 0; id < pruned.model.words.size() && table.rows() < all(); ++id) {
      std::vector<uint32_t> lost = ngram_rows(id).rows;
      std::erase_if(lost, [&](uint32_t row) { return is_kept[row]; });
      table_.add_rows(lost, nullptr, table[id]);
    }
    return table;
  }

 private:
  RowBag ngram_rows(size_t word) const {
    RowBag bag;
    index_.add_word(Vocabulary::kAbsent, model_.words[word], bag);
    return bag;
  }

  std::vector<uint32_t> choose_rows(size_t count) const override {
    const size_t buckets = std::min(buckets_.size(), count - std::min(words(), (count + 1) / 2));
    std::vector<uint32_t> rows(count - buckets);
    std::iota(rows.begin(), rows.end(), 0);
    for (const uint32_t place : best_positions(merits_, buckets)) rows.push_back(words() + place);
    return rows;
  }

  std::vector<float> merits_;
};

// A next-word model's probabilities sum to 1 only over all of its words.
class NoPruner final : public RowPruner {
 public:
  explicit NoPruner(const Model& model) : RowPruner(model) {}
  size_t fewest() const override { return all(); }

 private:
  std::vector<uint32_t> choose_rows(size_t /*count*/) const override {
    std::vector<uint32_t> rows(table_.rows());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
  }
};

}  // namespace

std::unique_ptr<Pruner> make_pruner(const Model& model) {
  if (is_fasttext_classifier(model.options)) return std::make_unique<FastTextPruner>(model);
  if (model.options.model == ModelKind::classifier) return make_feature_pruner(model);
  if (model.options.model == ModelKind::lm) return std::make_unique<NoPruner>(model);
  return std::make_unique<EmbeddingPruner>(model);
}

std::vector<uint32_t> best_positions(std::span<const float> merits, size_t count) {
  std::vector<uint32_t> positions;
  if (count == 0) return positions;
  std::vector<float> ranked(merits.begin(), merits.end());
  const auto last = ranked.begin() + static_cast<ptrdiff_t>(count - 1);
  std::nth_element(ranked.begin(), last, ranked.end(), std::greater());
  const float least = *last;
  auto ties = std::count(ranked.begin(), last + 1, least);
  for (uint32_t at = 0; at < merits.size(); ++at) {
    if (merits[at] > least || (merits[at] == least && ties-- > 0)) positions.push_back(at);
  }
  return positions;
}

}  // namespace wordkiln
