#include "wordkiln/embedding/document_kind.h"

#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/document_inference.h"
#include "wordkiln/embedding/document_training.h"
#include "wordkiln/embedding/method.h"
#include "wordkiln/embedding/training.h"
#include "wordkiln/eval/sentence_pairs.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/text/phrases.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/text/windows.h"

namespace wordkiln {
namespace {

// Infers vectors as the model's own documents were trained.
class TextInference {
 public:
  explicit TextInference(const Model& model)
      : model_(model),
        options_(model.options),
        run_{options_.epochs, options_.lr, 0, options_.seed} {
    const auto counts = model.words.counts();
    if (counts.size() < 2 || std::reduce(counts.begin(), counts.end()) == 0)
      throw Error("the model has no counts of its words; the file is damaged");
    settings_ = {.keep = keep_thresholds(counts, options_.subsample),
                 .negatives = options_.negatives,
                 .score_offset = score_offset_of(model),
                 .paths = document_paths(model),
                 .radius = options_.window};
    if (options_.loss == LossKind::hsigmoid) {
      tables_.nodes = open_table(kOutputTable, counts.size() - 1);
    } else {
      settings_.noise.emplace(counts, options_.noise_exponent);
      tables_.output = open_table(kOutputTable, counts.size());
    }
    if (options_.doc_mode == DocMode::dm) tables_.words = open_table(kInputTable, counts.size());
  }

  void infer(const Record& record, std::span<float> out) const {
    Tokenizer tokenizer(options_.tokenizer);
    std::span<const std::string_view> tokens = tokenizer.split(record);
    std::vector<std::string_view> joined;
    if (options_.phrases) tokens = joined = join_phrases(tokens, model_.words);
    std::vector<uint32_t> words;
    for (const std::string_view token : tokens) words.push_back(model_.words.find(token));
    std::erase(words, Vocabulary::kAbsent);
    infer_document(settings_, tables_, run_, words, out);
  }

 private:
  MatrixView<const float> open_table(const char* name, size_t rows) {
    const auto table = held_.emplace_back(WeightTable(model_, name).dense()).matrix<float>();
    if (table.rows == rows && table.cols == options_.dim) return table;
    throw Error("the model's {} table is not {}x{}; the file is damaged", name, rows, options_.dim);
  }

  const Model& model_;
  const Options& options_;
  InferenceRun run_;
  InferenceSettings settings_;
  InferenceTables tables_;
  std::vector<Tensor> held_;
};

class DocumentKind final : public Kind {
 public:
  using Kind::Kind;

  void check(const Options& options, const Origins& origin) const override {
    if (options.loss == LossKind::hsigmoid && options.tree != "huffman")
      throw UsageError("{}: doc2vec has only the tree huffman", origin("tree"));
  }

  std::vector<IdleOption> idle_options(const Options& options) const override {
    if (options.doc_mode != DocMode::dbow) return {};
    return {{"window", message("with $doc_mode dbow")}};
  }

  Trainer prepare(const RecordSource& input, const InitialModel& initial, const Options& options,
                  const Context& context) const override {
    return prepare_documents(input, initial, options, context);
  }

  Embedder embedder(const Model& model) const override {
    return [inference = std::make_shared<const TextInference>(model),
            vector = std::vector<float>(model.options.dim)](const Record& record) mutable {
      inference->infer(record, vector);
      return std::span<const float>(vector);
    };
  }

  std::unique_ptr<Pruner> pruner(const Model& /*model*/,
                                 const Context& /*context*/) const override {
    throw UsageError(
        "a doc2vec model cannot be quantized; export it with $vectors documents, and quantize "
        "that file");
  }
};

}  // namespace

std::unique_ptr<Kind> make_doc2vec_kind() {
  Options defaults = embedding_defaults(kDoc2vec);
  defaults.tokenizer = TokenizerKind::words;
  defaults.epochs = 20;
  return std::make_unique<DocumentKind>(
      Kind::Traits{.defaults = std::move(defaults),
                   .keys = {"doc_mode", "window", "phrases", "max_vocab", "subsample"},
                   .losses = set_of(LossKind::negative_sampling, LossKind::hsigmoid),
                   .reading = Reading::queries,
                   .task = sentence_pair_task()});
}

}  // namespace wordkiln
