#include "wordkiln/tasks/embedding.h"

#include <cmath>
#include <numbers>

#include "wordkiln/base/error.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/eval/evaluation.h"
#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/losses/sampled_softmax.h"
#include "wordkiln/tasks/block_shape.h"
#include "wordkiln/tasks/tables.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {
namespace {

// Over `dim`. word2vec's 0.5 leaves the first part of a run with almost no gradient.
constexpr float kStartingRadius = 10;

// The loss of a run, for each worker to make its own from.
struct LossChoice {
  size_t output_rows;
  double untrained_loss;
  std::function<std::unique_ptr<Loss>(RowAccess& output)> make;
};

LossChoice choose_loss(const Options& options, std::span<const uint64_t> counts, size_t samples) {
  const auto classes = static_cast<double>(counts.size());
  if (options.loss == LossKind::hsigmoid) {
    const auto tree = std::make_shared<const ClassTree>(
        options.tree == "balanced" ? balanced_tree(counts.size()) : huffman_tree(counts));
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

void start_from(const Model& initial, const Model& model, Plan& plan) {
  copy_known_rows(initial.words, initial.tensor(kInputTable).matrix<float>(), model.words,
                  plan.tables[0].weights.view());
  // A tree's nodes mean nothing under the tree of another vocabulary.
  const LossKind loss = model.options.loss;
  if (initial.tensors.contains(kOutputTable) && initial.options.loss == loss &&
      loss != LossKind::hsigmoid) {
    copy_known_rows(initial.words, initial.tensor(kOutputTable).matrix<float>(), model.words,
                    plan.tables[1].weights.view());
  }
}

// What is read once, however many models are trained on it.
struct Data {
  CountedCorpus text;
  std::optional<Model> initial;
  std::vector<std::string> valid;
  Validator validate;
};

Model train(const Data& data, const Options& options, Progress& progress) {
  const CountedCorpus& text = data.text;
  Model model{.options = options, .words = text.words};
  const auto counts = model.words.counts();
  if (counts.size() < 2) {
    throw Error("the corpus has only one word, {}, that occurs {} times or more; vectors need two",
                quote(model.words[0]), options.min_count);
  }
  require_memory_for(2 * counts.size(), options.dim, options,
                     "lower --dim or --max-vocab, or raise --min-count");

  WindowEncoding encoding{
      {&text.corpus, keep_thresholds(counts, options.subsample), options.window}};
  const BlockShape shape = safe_block_shape(options, counts, encoding.windows.keep);
  encoding.limits = shape.limits;
  const LossChoice loss = choose_loss(options, counts, shape.samples);

  Plan plan = plan_over(text.corpus);
  plan.tables.push_back({kInputTable, Matrix<float>(counts.size(), options.dim)});
  plan.tables.push_back({kOutputTable, Matrix<float>(loss.output_rows, options.dim)});
  randomise(plan.tables[0].weights.view(), kStartingRadius / static_cast<float>(options.dim),
            options.seed);
  if (data.initial) start_from(*data.initial, model, plan);
  plan.hidden_size = options.dim;
  plan.untrained_loss = loss.untrained_loss;
  plan.validate = options.valid == data.valid ? data.validate : make_validator(options, progress);
  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    const auto make_encoder = options.model == ModelKind::cbow ? make_cbow : make_skipgram;
    return Learner{make_encoder(encoding, *tables[0]), loss.make(*tables[1])};
  };
  run_training(model, std::move(plan), progress);
  return model;
}

}  // namespace

Options embedding_defaults() { return {}; }

Trainer prepare_embedding(const Options& options, Progress& progress) {
  const auto data = std::make_shared<Data>();
  data->valid = options.valid;
  data->validate = make_validator(options, progress);
  data->initial = load_initial_model(options);
  const CorpusSettings settings{.kept_words = data->initial ? &data->initial->words : nullptr,
                                .share = cluster_share()};
  data->text = read_corpus(options, settings, progress);
  return [data](const Options& chosen, Progress& watcher) { return train(*data, chosen, watcher); };
}

}  // namespace wordkiln
