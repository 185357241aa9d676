#include "wordkiln/embedding/kind.h"

#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/next_item.h"
#include "wordkiln/embedding/pruning.h"
#include "wordkiln/embedding/training.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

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
    return make_embedding_pruner(model, context);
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
