#include "wordkiln/tasks/embedding.h"

#include <cmath>
#include <numbers>

#include "wordkiln/base/error.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/losses/branches.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/model/language_model.h"
#include "wordkiln/tasks/block_shape.h"
#include "wordkiln/tasks/embedding_tables.h"
#include "wordkiln/tasks/tables.h"
#include "wordkiln/tasks/tree_choice.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {
namespace {

// Below this share of the words, subsampling leaves too little to learn from.
constexpr double kFewKept = 0.2;

// The loss of a run, for each worker to make its own from.
struct LossChoice {
  size_t output_rows;
  double untrained_loss;
  std::function<std::unique_ptr<Loss>(RowAccess& output)> make;
};

LossChoice choose_loss(const TextData& data, Model& model, size_t samples, Progress& progress) {
  const Options& options = model.options;
  const auto counts = data.text.words.counts();
  const auto classes = static_cast<double>(counts.size());
  if (options.loss == LossKind::hsigmoid) {
    const auto tree =
        std::make_shared<const ClassTree>(choose_tree(data, options, train_embedding, progress));
    if (options.tree == "learned" || names_tree_file(options)) {
      model.tensors[kTreeTensor] = Tensor::of(Branches(*tree).children());  // for resuming
    }
    return {tree->nodes, std::log(classes),
            [tree](RowAccess& nodes) { return make_hsigmoid(nodes, *tree); }};
  }
  Noise noise(counts, options.noise_exponent);
  if (options.loss == LossKind::sampled_softmax) {
    const auto candidates = std::make_shared<const Candidates>(std::move(noise), samples);
    return {counts.size(), std::log(classes),
            [candidates](RowAccess& output) { return make_sampled_softmax(output, *candidates); }};
  }
  const size_t negatives = options.negatives;
  return {counts.size(), std::numbers::ln2 * static_cast<double>(1 + negatives),
          [noise = std::move(noise), negatives, samples](RowAccess& output) {
            return make_negative_sampling(output, noise, negatives, samples);
          }};
}

double usual_rate(const Options& options) {
  if (options.model == ModelKind::cbow) return 0.06;
  return options.loss == LossKind::hsigmoid ? 0.025 : 0.04;
}

WindowEncoding choose_windows(const CountedCorpus& text, const Options& options,
                              Progress& progress) {
  const auto counts = text.words.counts();
  WindowEncoding encoding{
      {&text.corpus, keep_thresholds(counts, options.subsample), options.window}};
  if (const double kept = kept_shares(counts, encoding.windows.keep).of_all; kept < kFewKept) {
    progress.warn(
        fmt::format("subsampling keeps only {:.0f}% of the words; for a small vocabulary, raise "
                    "--subsample or set it to 0",
                    100 * kept));
  }
  return encoding;
}

std::unique_ptr<Encoder> make_encoder(const Options& options, const WindowEncoding& encoding,
                                      std::span<RowAccess* const> tables) {
  RowAccess& input = *tables[0];
  if (options.model == ModelKind::skipgram) return make_skipgram(encoding, input);
  if (options.position_weights) return make_weighted_cbow(encoding, input, tables[2]);
  return options.char_ngrams.max > 0 ? make_weighted_cbow(encoding, input, nullptr)
                                     : make_cbow(encoding, input);
}

}  // namespace

Model train_embedding(const TextData& data, const Options& asked, Progress& progress) {
  Options options = asked;
  if (options.lr == kAutoReal) options.lr = usual_rate(options);
  const CountedCorpus& text = data.text;
  const Model* initial = data.initial ? &*data.initial : nullptr;
  Model model{.options = options, .words = text.words};
  const auto counts = model.words.counts();
  if (counts.size() < 2) {
    throw Error("the corpus has only one word, {}, that occurs {} times or more; vectors need two",
                quote(model.words[0]), options.min_count);
  }
  WindowEncoding encoding = choose_windows(text, options, progress);
  const BlockShape shape = safe_block_shape(options, counts, encoding.windows.keep);
  encoding.limits = shape.limits;
  const LossChoice loss = choose_loss(data, model, shape.samples, progress);

  SubwordRows subwords;
  if (options.char_ngrams.max > 0) {
    subwords = assign_subword_rows(model.words, options.char_ngrams, options.buckets);
    model.tensors[kSubwordBuckets] = Tensor::of(subwords.buckets);
  }
  Plan plan = plan_over(text.corpus);
  plan.tables = embedding_tables(model, subwords, loss.output_rows, initial);
  encoding.word_rows = std::move(subwords.of_word);
  plan.hidden_size = options.dim;
  plan.untrained_loss = loss.untrained_loss;
  plan.validate = data.validator_for(options, progress);
  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{make_encoder(options, encoding, tables), loss.make(*tables[1])};
  };
  run_training(model, std::move(plan), progress);
  return model;
}

Options embedding_defaults() { return {.lr = kAutoReal}; }

Trainer prepare_embedding(const Options& options, Progress& progress) {
  // The files of fastText and word2vec have a word for the end of a line.
  const char* end_word = options.compatible == Compatibility::fasttext ? "</s>" : "";
  const auto data = read_text_data(options, {.end_word = end_word}, progress);
  return [data](const Options& chosen, Progress& watcher) {
    return train_embedding(*data, data->settle(chosen), watcher);
  };
}

}  // namespace wordkiln
