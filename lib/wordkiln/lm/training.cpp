#include "wordkiln/lm/training.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/encoders/ordered_context.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/lm/language_model.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/train/runner.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

enum TablePlace { kInput, kLayer, kProjection, kOutput };

// The network scales its output, so these mainly set how fast each table learns: the larger its
// weights, the less a step turns them.
constexpr double kInputRowLength = 0.5;
constexpr double kLayerLength = 40;

constexpr size_t kHotWords = 32;

constexpr size_t kPatience = 3;
// The rest of the run has no dropout, so that it ends with the network as it will be used.
constexpr double kDropoutPart = 0.9;

// Fills in the options that were left to the data.
Options resolve(Options options, uint64_t tokens) {
  if (options.hidden == kAuto) options.hidden = std::min<size_t>(2 * options.dim, 65'536);
  if (options.epochs == kAuto) {
    // More passes add little on a large corpus, and a tiny one needs many to take enough steps.
    const size_t usual = std::min<size_t>(divide_up(20'000'000, tokens), 6);
    options.epochs = std::clamp<size_t>(20'000 / tokens, usual, 50);
  }
  // A fixed prior on the weights, spread over the steps of an epoch.
  if (options.l2 == kAutoReal) options.l2 = 45 / static_cast<double>(tokens + 10'000);
  if (options.dropout == kAutoReal) options.dropout = options.epochs > 2 ? 0.1 : 0;
  return options;
}

// A block's steps on one output row are added with none seeing the others' effect, and too many
// overshoot. The row at most risk is the most frequent word's, or a tree's root.
size_t safe_block_size(const Options& options, double top_share) {
  const double busiest = options.loss == LossKind::hsigmoid ? 0.25 : std::min(top_share, 0.25);
  const double examples = std::clamp(0.25 / (busiest * options.lr + 1e-9), 1.0, 64.0);
  return std::bit_floor(static_cast<size_t>(examples));
}

// Starts the model at the words' frequencies. Only differences between logits matter, so they are
// centred: decay then pulls a rare word towards the other rare words, and not upwards.
std::vector<float> unigram_logits(std::span<const uint64_t> counts) {
  std::vector<float> logits;
  for (const uint64_t count : counts) logits.push_back(std::log(count));
  const double mean = std::accumulate(logits.begin(), logits.end(), 0.0) / logits.size();
  for (float& logit : logits) logit -= mean;
  return logits;
}

std::vector<Table> starting_tables(size_t words, const std::vector<float>& biases,
                                   const Options& options, const Context& context) {
  const ContextShape shape = context_shape(options);
  std::vector<Table> tables;
  const auto add = [&](const char* name, size_t rows, size_t cols, double mean_square) {
    Matrix<float>& weights = tables.emplace_back(Table{name, {rows, cols}}).weights;
    randomise(weights.view(), std::sqrt(3 * mean_square), options.seed, tables.size(), context);
  };
  const double layer_square = kLayerLength * kLayerLength / shape.hidden;
  add(kInputTable, words, shape.dim, kInputRowLength * kInputRowLength / shape.dim);
  add(kLayerTable, shape.hidden, shape.features(), layer_square / shape.features());
  add(kProjectionTable, shape.hidden, shape.dim, layer_square / shape.dim);
  add(kOutputTable, biases.size(), shape.dim, 0);
  for (size_t row = 0; row < biases.size(); ++row) {
    tables[kOutput].weights[row][shape.dim - 1] = biases[row];
  }
  tables[kInput].hot_rows = kHotWords;
  // Threads that shared a dense output table would each correct the same error, and overshoot.
  tables[kOutput].hot_rows = options.loss == LossKind::softmax ? biases.size() : 2 * kHotWords;
  return tables;
}

// Under the full softmax each worker copies every output row, and a lock-free one does so twice.
size_t private_output_tables(const Options& options, size_t threads) {
  if (options.loss != LossKind::softmax) return 0;
  if (options.deterministic) return kMostDeterministicWorkers;

  return threads > 1 ? 2 * threads : 0;
}

// Whether the initial model's tree, with the weights of its nodes, can go on being used.
bool keeps_tree(const TextData& data, const Options& options) {
  return data.initial && data.initial->tensors.contains(kTreeTensor) &&
         options.loss == LossKind::hsigmoid && data.initial->options.tree == options.tree;
}

Tree tree_for(const TextData& data, const Options& options, const Pilot& pilot,
              const Context& context) {
  if (!keeps_tree(data, options)) return choose_tree(data, options, pilot, context);
  const LanguageModel old(*data.initial);
  const Vocabulary& words = data.text.words;
  std::vector<uint32_t> places(words.size());
  for (size_t id = 0; id < words.size(); ++id) places[id] = old.words.find(words[id]);
  return extend_tree(old.tree.value(), places, words.counts());
}

// Word vectors give their rows; a next-word model gives all that still has a meaning.
void start_from(const TextData& data, const Options& options, std::vector<Table>& tables) {
  const Model& initial = *data.initial;
  const Vocabulary& words = data.text.words;
  copy_known_rows(initial.words, initial.tensor(kInputTable).matrix<float>(), words,
                  tables[kInput].weights.view());
  if (initial.options.model != options.model) return;

  const LanguageModel old(initial);
  if (old.shape.window != options.window || old.shape.hidden != options.hidden) {
    throw Error("init: it has another shape; set $window {} and $hidden {} to match",
                old.shape.window, old.shape.hidden);
  }
  copy_rows(old.layer, tables[kLayer].weights.view());
  copy_rows(old.projection, tables[kProjection].weights.view());
  const MatrixView<float> output = tables[kOutput].weights.view();
  if (keeps_tree(data, options)) {
    copy_rows(old.output, output.slice(output.rows - old.output.rows, old.output.rows));
  } else if (!old.tree && options.loss != LossKind::hsigmoid) {
    copy_known_rows(old.words, old.output, words, output);
  }
}

Model train(const TextData& data, const Options& given, const Validator& validate,
            const Pilot& pilot, const Context& context) {
  const Vocabulary& words = data.text.words;
  // A word that the corpus lacks, as it may <unk>, must still be trained to be unlikely.
  std::vector<uint64_t> counts(words.counts().begin(), words.counts().end());
  std::replace(counts.begin(), counts.end(), 0, 1);
  const uint64_t tokens = std::reduce(counts.begin(), counts.end());
  Model model{.options = resolve(given, tokens), .words = words};
  const Options& options = model.options;
  const ContextShape shape = context_shape(options);
  Plan plan = start_plan(options, validate);
  plan.patience = kPatience;
  add_chunks(data.text.corpus, plan);
  const size_t word_tables = 2 + private_output_tables(options, context.thread_count());
  require_memory_for(
      word_tables * words.size() + shape.hidden * (shape.slots() + 1), options.dim, plan, context,
      message("lower $dim, $hidden, $window, $threads or $max_vocab, or raise $min_count"));

  LossSettings settings{
      .kind = options.loss, .noise_exponent = options.noise_exponent, .samples = options.negatives};
  if (options.loss == LossKind::hsigmoid) {
    const Tree tree = tree_for(data, options, pilot, context);
    model.tensors[kTreeTensor] = Tensor::of(tree.links());
    settings.paths = tree.paths();
    plan.tables = starting_tables(words.size(), tree.prior_logits(counts), options, context);
  } else {
    plan.tables = starting_tables(words.size(), unigram_logits(counts), options, context);
  }
  if (data.initial) start_from(data, options, plan.tables);

  const LossFactory loss(std::move(settings), counts);
  const uint64_t epoch_steps = std::reduce(plan.chunk_steps.begin(), plan.chunk_steps.end());
  const ContextEncoding encoding{
      .corpus = &data.text.corpus,
      .shape = shape,
      .end_word = words.find(kEndWord),
      .block_size = safe_block_size(options, static_cast<double>(counts[0]) / tokens),
      .dropout = options.dropout,
      .dropout_steps = static_cast<uint64_t>(kDropoutPart * options.epochs * epoch_steps)};
  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{
        make_ordered_context(encoding, {*tables[kInput], *tables[kLayer], *tables[kProjection]}),
        loss.make(tables[kOutput])};
  };
  plan.hidden_size = options.dim;
  plan.untrained_loss = std::log(words.size());

  run_training(model, std::move(plan), context);
  return model;
}

}  // namespace

Options lm_defaults() {
  return {.model = "lm",
          .loss = LossKind::sampled_softmax,
          .tree = "learned",
          .dim = 96,
          .window = 3,
          .negatives = 192,
          .noise_exponent = 0.85,
          .hidden = kAuto,
          .subsample = 0,
          .epochs = kAuto,
          .lr = 0.03,
          .l2 = kAutoReal,
          .dropout = kAutoReal};
}

Trainer prepare_lm(const RecordSource& input, const InitialModel& initial, const Options& options,
                   MakePilot make_pilot, const Context& context) {
  CorpusSettings settings = corpus_settings(options);
  settings.unknown_word = kUnknownWord;
  settings.end_word = kEndWord;
  const auto data = read_text_data(input, initial, options, settings, context);
  return [=](const Options& chosen, const Validator& validate, const Context& run) {
    // What comes next depends most on a word's part in the sentence, which its neighbours show.
    const Pilot pilot = make_pilot({.window = 2, .subsample = 1e-3, .seed = chosen.seed});
    return train(*data, data->resolve(chosen), validate, pilot, run);
  };
}

}  // namespace wordkiln
