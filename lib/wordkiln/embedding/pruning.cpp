#include "wordkiln/embedding/pruning.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "wordkiln/compress/table_coding.h"

namespace wordkiln {
namespace {

// The most frequent words, and up to as many of the buckets that say most about the vocabulary.
class EmbeddingPruner final : public RowPruner {
 public:
  EmbeddingPruner(const Model& model, const Context& context)
      : RowPruner(model), context_(context), merits_(buckets_.size()) {
    if (buckets_.empty()) return;
    const std::vector<float> norms = row_norms(table_, context);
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

  // Only training reads it.
  Output output() const override { return Output::dropped; }

 private:
  RowBag ngram_rows(size_t word) const {
    context_.check_stop();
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

  const Context& context_;
  std::vector<float> merits_;
};

}  // namespace

std::unique_ptr<Pruner> make_embedding_pruner(const Model& model, const Context& context) {
  return std::make_unique<EmbeddingPruner>(model, context);
}

}  // namespace wordkiln
