#include "wordkiln/fasttext/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/encoders/visit_chunks.h"
#include "wordkiln/fasttext/data.h"
#include "wordkiln/fasttext/features.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/losses/loss_factory.h"
#include "wordkiln/model/subword_index.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/text/subwords.h"
#include "wordkiln/train/resume.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/binary_trees.h"

namespace wordkiln {
namespace {

// With more labels than this, scoring them all for each record is too slow.
constexpr size_t kMostSoftmaxLabels = 5'000;
constexpr size_t kNarrowest = 16;
constexpr size_t kWidest = 96;
constexpr size_t kUsualVisits = 150'000;
constexpr size_t kFewestEpochs = 5;
constexpr size_t kMostEpochs = 50;
constexpr double kUsualDropout = 0.3;
// These three are times the square root of the number of rows in a mean. Data with several labels a
// record is noisy, and at the usual rate it is soon learned by heart.
constexpr double kUsualRate = 0.1;
constexpr double kRateForSeveralLabels = 0.035;
constexpr float kOutputStart = 3;  // an output row's squared length
// A block's steps add up, so it must be short beside an epoch.
constexpr size_t kLargestBlock = 8;
constexpr size_t kSharedNegatives = 16;

Options with_training_chosen(Options options, const FastTextData& data) {
  const Options& features = data.untrained.options;
  options.tokenizer = features.tokenizer;
  options.char_ngrams = features.char_ngrams;
  options.word_ngrams = features.word_ngrams;
  options.buckets = features.buckets;
  options.head = HeadKind::low_rank;

  const size_t labels = data.untrained.labels.size();
  if (options.loss == LossKind::automatic) {
    options.loss = data.examples->single_label() ? LossKind::softmax : LossKind::one_vs_all;
    if (labels > kMostSoftmaxLabels) options.loss = LossKind::hsigmoid;
  }
  if (options.dim == kAuto) {
    options.dim = data.initial ? WeightTable(*data.initial, kInputTable).cols()
                               : std::min(round_up(labels, kNarrowest), kWidest);
  }
  if (options.epochs == kAuto) {
    options.epochs = std::clamp(kUsualVisits / data.examples->size(), kFewestEpochs, kMostEpochs);
  }
  if (options.lr == kAutoReal) {
    options.lr = (data.examples->single_label() ? kUsualRate : kRateForSeveralLabels) *
                 std::sqrt(data.mean_terms);
  }
  if (options.dropout == kAutoReal) options.dropout = kUsualDropout;
  if (options.l2 == kAutoReal) options.l2 = 0;
  return options;
}

LossFactory choose_loss(const Options& options, std::span<const uint64_t> counts) {
  LossSettings settings{.kind = options.loss,
                        .noise_exponent = options.noise_exponent,
                        .negatives = options.negatives,
                        .samples = options.negatives};
  if (options.loss == LossKind::negative_sampling)
    settings.samples = std::max(options.negatives, kSharedNegatives);
  if (options.loss == LossKind::hsigmoid)
    settings.paths = fasttext_tree(counts).paths(Tree::From::leaf);
  return {std::move(settings), counts};
}

void start_from(const Model& initial, const Model& model, MatrixView<float> input,
                MatrixView<float> output, const Context& context) {
  const WeightTable old_input(initial, kInputTable);
  if (old_input.cols() != input.cols) {
    throw Error("$init: its vectors have {0} values, and this model's have {1}; pass $dim {0}",
                old_input.cols(), input.cols);
  }
  const SubwordIndex old_index(initial, old_input.rows());
  const bool shares_buckets = hashes_alike(initial, model);
  RowBag bag;
  for (uint32_t id = 0; id < initial.words.size(); ++id) {
    context.check_stop();
    bag = {{id}};
    // Without its n-grams' rows, a word needs its whole vector.
    if (!shares_buckets) old_index.add_word(Vocabulary::kAbsent, initial.words[id], bag);
    bag.average(old_input, input.row(model.words.find(initial.words[id])));
  }
  if (shares_buckets && model.tensors.contains(kSubwordBuckets)) {
    size_t row = model.words.size();
    for (const uint32_t bucket : model.tensor(kSubwordBuckets).list<uint32_t>()) {
      context.check_stop();
      const uint32_t old_row = old_index.row_of(bucket);
      if (old_row != SubwordIndex::kNoRow) old_input.copy_row(old_row, input[row]);
      ++row;
    }
  }

  if (initial.labels.empty() || initial.options.loss != model.options.loss) return;
  const Tensor old_output = WeightTable(initial, kOutputTable).dense();
  // A tree's nodes keep their meaning only in the same tree.
  if (model.options.loss != LossKind::hsigmoid) {
    copy_known_rows(initial.labels, old_output.matrix<float>(), model.labels, output);
  } else if (fasttext_tree(initial.labels.counts()).links() ==
             fasttext_tree(model.labels.counts()).links()) {
    const auto nodes = old_output.matrix<float>();
    if (nodes.cols == output.cols)
      copy_rows(nodes.slice(0, std::min(nodes.rows, output.rows)), output);
  }
}

// fastText starts its output rows at zero and its input rows near zero, and then needs many epochs
// to leave that saddle. Here the output rows start long enough to make up for the mean.
void add_tables(const FastTextData& data, const Model& model, Plan& plan, const Context& context) {
  const Options& options = model.options;
  const size_t labels = model.labels.size();
  require_memory_for(data.input_rows + labels, options.dim, plan, context,
                     message("lower $dim or $buckets"));
  Matrix<float> input(data.input_rows, options.dim);
  Matrix<float> output(labels, options.dim);
  const float squared_length = kOutputStart * std::sqrt(data.mean_terms);
  if (options.lr > 0) {  // a model that does not learn is to prefer no label
    randomise(output.view(), std::sqrt(3 * squared_length / static_cast<float>(options.dim)),
              options.seed);
  }
  if (data.initial) start_from(*data.initial, model, input.view(), output.view(), context);
  plan.tables.push_back({kInputTable, std::move(input)});
  plan.tables.push_back({kOutputTable, std::move(output)});
}

Model train(const FastTextData& data, const Options& options, const Validator& validate,
            const Context& context) {
  Model model = data.untrained;
  model.options = options;
  std::vector<uint32_t> all(data.examples->size());
  std::iota(all.begin(), all.end(), 0);
  const std::vector<Visit> visits =
      visits_to(all, example_weights(*data.examples, data.labels.size(), options.class_weight));
  const size_t chunk = visits_per_chunk(visits.size());
  const MeanEncoding encoding{
      .examples = data.examples.get(),
      .visits = visits,
      .terms = data.terms,
      .labels = data.labels,
      .mean_terms = data.mean_terms,
      .labels_share_weight = options.loss != LossKind::one_vs_all,
      .block_size = std::min({kLargestBlock, chunk, model.labels.size() / 4 + 1}),
      .dropout = options.dropout,
      .seed = options.seed};
  const LossFactory loss = choose_loss(options, model.labels.counts());

  Plan plan = start_plan(options, validate);
  plan.hidden_size = options.dim;
  plan.step_unit = "records";
  plan.serial_steps = kSerialVisits;
  plan.input_hash = data.hash;
  add_tables(data, model, plan, context);
  plan.chunk_steps = chunk_sizes(visits.size());

  plan.make_learner = [&](std::span<RowAccess* const> tables) {
    return Learner{make_mean_encoder(encoding, *tables[0]), loss.make(tables[1])};
  };
  run_training(model, std::move(plan), context);
  return model;
}

// A file does not say where its labels' prefix ends, and the records' labels come without it.
Model with_label_prefix(Model model, const std::string& prefix) {
  Vocabulary labels;
  for (size_t id = 0; id < model.labels.size(); ++id) {
    const std::string name = fmt::format("{}{}", label_prefix(model), model.labels[id]);
    if (!name.starts_with(prefix))
      throw UsageError("$label_prefix: the model has the label {}", quote(name));
    labels.add(name.substr(prefix.size()), model.labels.counts()[id]);
  }
  model.labels = std::move(labels);
  model.metadata[kLabelPrefixKey] = prefix;
  return model;
}

}  // namespace

Trainer prepare_fasttext_classifier(const RecordSource& input, const InitialModel& initial,
                                    const Options& options, const Context& context) {
  const auto data =
      std::make_shared<const FastTextData>(read_fasttext_data(input, initial, options, context));
  return [=](const Options& given, const Validator& validate, const Context& run) {
    Options chosen = with_training_chosen(given, *data);
    if (const auto saved = find_checkpoint(given); saved && given.lr == kAutoReal) {
      chosen.lr = saved->options.lr;  // another release may have chosen it
    }
    run.note(fmt::format("training with {}, dim {}, lr {:.3g} and {} epochs", name_of(chosen.loss),
                         chosen.dim, chosen.lr, chosen.epochs));
    return train(*data, chosen, validate, run);
  };
}

Model retrain_fasttext_classifier(const Model& pruned, const RecordSource& input,
                                  const Options& options, const Context& context) {
  const std::string prefix = options.reading.label_prefix.empty() ? std::string(kLabelPrefix)
                                                                  : options.reading.label_prefix;
  Options run = pruned.options;
  run.output.clear();  // so that it keeps no checkpoint
  run.input = options.input;
  run.reading = options.reading;
  run.epochs = options.epochs;
  run.lr = options.lr;
  return train(read_fasttext_data_for(with_label_prefix(pruned, prefix), input, run, context), run,
               {}, context);
}

}  // namespace wordkiln
