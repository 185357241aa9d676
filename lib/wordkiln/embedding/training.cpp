#include "wordkiln/embedding/training.h"

#include <cmath>
#include <numbers>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/block_shape.h"
#include "wordkiln/embedding/tables.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/tree.h"

namespace wordkiln {
namespace {

// Below this share of the words, subsampling leaves too little to learn from.
constexpr double kFewKept = 0.2;

// Passes on a request to stop, and nothing else.
class Silent final : public Progress {
 public:
  explicit Silent(const Context& outer) : outer_(outer) {}
  bool stop_requested() const override { return outer_.stop_requested(); }

 private:
  const Context& outer_;
};

LossFactory choose_loss(const TextData& data, Model& model, size_t samples,
                        const Context& context) {
  const Options& options = model.options;
  LossSettings settings{.kind = options.loss,
                        .noise_exponent = options.noise_exponent,
                        .negatives = options.negatives,
                        .samples = samples};
  if (options.loss == LossKind::hsigmoid) {
    const Tree tree = choose_tree(
        data, options, cbow_pilot({options.window, options.subsample, options.seed}), context);
    if (options.tree == "learned" || names_tree_file(options)) {
      model.tensors[kTreeTensor] = Tensor::of(tree.links());  // for resuming
    }
    settings.paths = tree.paths();
  }
  return {std::move(settings), model.words.counts()};
}

double usual_rate(const Options& options) {
  if (options.model == kCbow) return 0.06;
  return options.loss == LossKind::hsigmoid ? 0.025 : 0.04;
}

WindowEncoding choose_windows(const CountedCorpus& text, const Options& options,
                              const Context& context) {
  const auto counts = text.words.counts();
  WindowEncoding encoding{
      {&text.corpus, keep_thresholds(counts, options.subsample), options.window}};
  if (const double kept = kept_shares(counts, encoding.windows.keep).of_all; kept < kFewKept) {
    context.warn(
        message("subsampling keeps only {:.0f}% of the words; for a small vocabulary, raise "
                "$subsample or set it to 0",
                100 * kept));
  }
  return encoding;
}

std::unique_ptr<Encoder> make_encoder(const Options& options, const WindowEncoding& encoding,
                                      std::span<RowAccess* const> tables) {
  RowAccess& input = *tables[0];
  if (options.model == kSkipgram) return make_skipgram(encoding, input);
  if (options.position_weights) return make_weighted_cbow(encoding, input, tables[2]);
  return options.char_ngrams.max > 0 ? make_weighted_cbow(encoding, input, nullptr)
                                     : make_cbow(encoding, input);
}

Model train_embedding(const TextData& data, const Options& asked, const Validator& validate,
                      const Context& context) {
  Options options = asked;
  if (options.lr == kAutoReal) options.lr = usual_rate(options);
  const CountedCorpus& text = data.text;
  const Model* initial = data.initial.get();
  Model model{.options = options, .words = text.words};
  const auto counts = model.words.counts();
  if (counts.size() < 2) {
    throw Error("the corpus has only one word, {}, that occurs {} times or more; vectors need two",
                quote(model.words[0]), options.min_count);
  }
  WindowEncoding encoding = choose_windows(text, options, context);
  const BlockShape shape = safe_block_shape(options, counts, encoding.windows.keep);
  encoding.limits = shape.limits;
  const LossFactory loss = choose_loss(data, model, shape.samples, context);

  SubwordRows subwords;
  if (options.char_ngrams.max > 0) {
    subwords = assign_subword_rows(model.words, options.char_ngrams, options.buckets);
    model.tensors[kSubwordBuckets] = Tensor::of(subwords.buckets);
  }
  Plan plan = start_plan(options, validate);
  add_chunks(text.corpus, plan);
  require_memory_for(counts.size() + subwords.buckets.size() + loss.output_rows(), options.dim,
                     plan, context,
                     subwords.buckets.empty()
                         ? message("lower $dim or $max_vocab, or raise $min_count")
                         : message("lower $dim, $buckets or $max_vocab, or raise $min_count"));
  plan.tables = embedding_tables(model, subwords, loss.output_rows(), initial);
  encoding.word_rows = std::move(subwords.of_word);
  plan.hidden_size = options.dim;
  plan.untrained_loss = options.loss == LossKind::negative_sampling
                            ? std::numbers::ln2 * static_cast<double>(1 + options.negatives)
                            : std::log(counts.size());

  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{make_encoder(options, encoding, tables), loss.make(tables[1])};
  };
  run_training(model, std::move(plan), context);
  return model;
}

}  // namespace

Options embedding_defaults(const char* name) { return {.model = name, .lr = kAutoReal}; }

Trainer prepare_embedding(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context) {
  const auto data = read_text_data(input, initial, options, corpus_settings(options), context);
  return [data](const Options& chosen, const Validator& validate, const Context& run) {
    return train_embedding(*data, data->resolve(chosen), validate, run);
  };
}

Pilot cbow_pilot(PilotSettings settings) {
  constexpr size_t kDim = 48;
  constexpr size_t kWords = 15'000'000;
  constexpr size_t kMostEpochs = 10;
  return [=](const CountedCorpus& text, const Context& context) {
    TextData data{text};
    Corpus& corpus = data.text.corpus;
    corpus.all_chunk_words.clear();
    for (Corpus::Chunk& chunk : corpus.chunks) {
      chunk.index = corpus.all_chunk_words.size();
      corpus.all_chunk_words.push_back(chunk.words);
    }
    Options options = embedding_defaults(kCbow);
    options.dim = kDim;
    options.window = settings.window;
    options.subsample = settings.subsample;
    options.epochs = std::min(divide_up(kWords, corpus.ids.size() + 1), kMostEpochs);
    options.seed = settings.seed;
    options.deterministic = true;
    Silent silent(context);
    return train_embedding(data, options, {}, context.local(silent)).tensor(kOutputTable);
  };
}

}  // namespace wordkiln
