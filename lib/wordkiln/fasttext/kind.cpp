#include "wordkiln/fasttext/kind.h"

#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/compress/table_coding.h"
#include "wordkiln/eval/classification.h"
#include "wordkiln/fasttext/predictor.h"
#include "wordkiln/fasttext/training.h"

namespace wordkiln {
namespace {

// As in fastText: the end of a line, then the longest rows.
class FastTextPruner final : public RowPruner {
 public:
  FastTextPruner(const Model& model, const Context& context)
      : RowPruner(model), merits_(row_norms(table_, context)) {
    merits_.resize(all());
    const uint32_t end_of_line = model.words.find(kEndOfLine);
    if (end_of_line != Vocabulary::kAbsent)
      merits_[end_of_line] = std::numeric_limits<float>::max();
  }

  Pruned keep(size_t count) const override {
    Pruned pruned = RowPruner::keep(count);
    if (count < all()) pruned.model.metadata[kPrunedKey] = "true";
    return pruned;
  }

 private:
  std::vector<uint32_t> choose_rows(size_t count) const override {
    return best_positions(merits_, count);
  }

  std::vector<float> merits_;
};

std::unique_ptr<Predictor> open_predictor(const Model& model) {
  return std::make_unique<FastTextPredictor>(model);
}

class FastTextKind final : public Kind {
 public:
  using Kind::Kind;

  bool matches(const Options& options) const override { return is_fasttext_classifier(options); }

  void check(const Options& options, const Origins& origin) const override {
    const auto refuse = [&](bool asked, std::string_view key, std::string_view cure) {
      if (asked) throw beyond_fasttext(origin(key), cure);
    };
    refuse(options.head == HeadKind::linear, "head", "low_rank");
    refuse(options.binary_loss == BinaryLoss::squared_hinge, "binary_loss", "logistic");
    refuse(options.feature_weights == FeatureWeights::naive_bayes, "feature_weights", "idf");
    refuse(options.tree != "huffman", "tree", "huffman");
    if (!options.pretrained.empty()) {
      throw UsageError("{}: fastText's format has no place for it; start from vectors with $init",
                       origin("pretrained"));
    }
  }

  std::vector<IdleOption> idle_options(const Options& options) const override {
    if (options.char_ngrams != LengthRange{} || options.word_ngrams != 1) return {};
    return {{"buckets", message("without $char_ngrams or $word_ngrams")}};
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_fasttext_classifier(input, initial, options, context);
  }

  std::unique_ptr<Predictor> predictor(const Model& model) const override {
    return open_predictor(model);
  }

  // The vector that it classifies.
  Embedder embedder(const Model& model) const override {
    return [predictor = FastTextPredictor(model),
            tokenizer = Tokenizer(model.options.tokenizer)](const Record& record) mutable {
      predictor.encode(tokenizer.split(record));
      return predictor.hidden();
    };
  }

  std::unique_ptr<Pruner> pruner(const Model& model, const Context& context) const override {
    return std::make_unique<FastTextPruner>(model, context);
  }
};

}  // namespace

UsageError beyond_fasttext(const std::string& origin, std::string_view cure) {
  return UsageError("{}: fastText's format cannot hold this; use {}, or leave out `compatible`",
                    origin, cure);
}

std::unique_ptr<Kind> make_fasttext_kind(Kind::Traits classifier) {
  classifier.defaults.compatible = Compatibility::fasttext;
  classifier.defaults.tokenizer = TokenizerKind::ascii;
  classifier.defaults.feature_weights = FeatureWeights::idf;
  classifier.defaults.tree = "huffman";
  classifier.defaults.buckets = 500'000;  // its files have a row for every one
  classifier.losses |= set_of(LossKind::negative_sampling);
  classifier.task = classification_task(open_predictor);
  classifier.retrain = retrain_fasttext_classifier;
  std::erase_if(classifier.tunables,
                [](const Tunable& tunable) { return tunable.key == "tokenizer"; });
  return std::make_unique<FastTextKind>(std::move(classifier));
}

}  // namespace wordkiln
