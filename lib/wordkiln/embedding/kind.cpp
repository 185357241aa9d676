#include "wordkiln/embedding/kind.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/compress/table_coding.h"
#include "wordkiln/embedding/next_item.h"
#include "wordkiln/embedding/training.h"
#include "wordkiln/vectors/word_vectors.h"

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

Kind::Traits traits_of(const char* name) {
  using enum LossKind;
  return {
      .defaults = embedding_defaults(name),
      .keys = {"compatible", "window", "phrases", "char_ngrams", "buckets", "max_vocab",
               "subsample", "word_vectors", "hold_out_last"},
      .losses = set_of(negative_sampling, hsigmoid, sampled_softmax),
      .task = next_item_task(),
      // Not the vocabulary: scores cover only the known words, and would improve as it shrank.
      .tunables = {
          {"subsample", 2, 5, 1e-6, 1e-2, /*zero_below_min=*/true},
          {.key = "noise_exponent", .weight = 1, .choices = {"-0.5", "0", "0.5", "0.75", "1"}}}};
}

class EmbeddingKind final : public Kind {
 public:
  using Kind::Kind;

  void check(const Options& options, const Origins& origin) const override {
    if (options.position_weights && options.window == kWholeRecord) {
      throw UsageError("{}: a basket has no order; leave this out, or give a window",
                       origin("position_weights"));
    }
    if (!sums_word_vectors(options)) return;
    if (options.char_ngrams.max > 0 || options.compatible == Compatibility::fasttext) {
      throw UsageError("{}: {}; set $word_vectors input", origin("word_vectors"),
                       options.char_ngrams.max > 0 ? "subwords have no output rows to add"
                                                   : "fastText's format cannot hold this");
    }
  }

  std::vector<IdleOption> idle_options(const Options& options) const override {
    if (options.char_ngrams.max > 0) return {};
    return {{"buckets", message("without $char_ngrams")}};
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_embedding(input, initial, options, context);
  }

  std::unique_ptr<Pruner> pruner(const Model& model, const Context& context) const override {
    return std::make_unique<EmbeddingPruner>(model, context);
  }
};

}  // namespace

std::unique_ptr<Kind> make_skipgram_kind() {
  return std::make_unique<EmbeddingKind>(traits_of(kSkipgram));
}

std::unique_ptr<Kind> make_cbow_kind() {
  Kind::Traits traits = traits_of(kCbow);
  traits.keys.emplace_back("position_weights");
  return std::make_unique<EmbeddingKind>(std::move(traits));
}

}  // namespace wordkiln
