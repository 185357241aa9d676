#include "wordkiln/embedding/training.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/base/quiet_progress.h"
#include "wordkiln/data/edited_source.h"
#include "wordkiln/embedding/learners.h"
#include "wordkiln/embedding/method.h"
#include "wordkiln/embedding/row_rates.h"
#include "wordkiln/embedding/tables.h"
#include "wordkiln/io/parquet.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/text/pieces.h"
#include "wordkiln/text/tokenizer.h"
#include "wordkiln/train/trainer.h"
#include "wordkiln/trees/binary_trees.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

// Below this share of the words, subsampling leaves too little to learn from.
constexpr double kFewKept = 0.2;

// Passes on a request to stop, and nothing else.
bool is_table(const RecordSource& input, const Options& options) {
  if (!options.reading.text_field.empty()) return true;
  const auto* files = dynamic_cast<const FileSource*>(&input);
  if (files == nullptr || !files->can_reread()) return false;
  if (is_parquet(files->files().front(), files->options())) return true;
  Progress silent;
  return RecordReader(files->files().front(), files->options(), Reading::corpus, silent).format() !=
         InputFormat::text;
}

void require_pairs(const RecordSource& input, const Corpus& corpus, const Options& options,
                   const Context& context) {
  const auto pair = std::ranges::adjacent_find(corpus.ids, [](uint32_t first, uint32_t second) {
    return first != Corpus::kRecordEnd && second != Corpus::kRecordEnd;
  });
  if (context.cluster.any(pair != corpus.ids.end())) return;
  std::string cure = "Put a whole sentence or sequence on each line, with spaces between its words";
  if (!options.reading.group_by.empty()) {
    cure = message("Give $group_by a field that several events share");
  } else if (is_table(input, options)) {
    cure = message("If each row is one event, give $group_by the field of its user or session");
  }
  throw Error(
      "the corpus has no training pair: no record holds two words that occur {} times or more. {}, "
      "or lower $min_count",
      options.min_count, cure);
}

EditedSource::Edit last_item_dropper(TokenizerKind kind) {
  return [tokenizer = Tokenizer(kind)](Record& record) mutable {
    if (record.continued) return;
    if (record.tokens.empty()) {
      const auto items = tokenizer.split(record.text);
      record.tokens.assign(items.begin(), items.end());
      record.text.clear();
    }
    if (!record.tokens.empty()) record.tokens.pop_back();
  };
}

void warn_if_few_kept(std::span<const uint64_t> counts, double kept_words, const Context& context) {
  const double kept = kept_words / static_cast<double>(std::reduce(counts.begin(), counts.end()));
  if (kept >= kFewKept) return;
  context.warn(
      message("subsampling keeps only {:.0f}% of the words; for a small vocabulary, raise "
              "$subsample or set it to 0",
              100 * kept));
}

IdGroups choose_paths(const TextData& data, Model& model, const Context& context) {
  const Options& options = model.options;
  const Tree tree = choose_tree(
      data, options, cbow_pilot({options.window, options.subsample, options.seed}), context);
  if (options.tree == "learned" || names_tree_file(options)) {
    model.tensors[kTreeTensor] = Tensor::of(tree.links());  // for resuming
  }
  return tree.paths();
}

LearnerSettings choose_learning(const TextData& data, const EmbeddingMethod& method,
                                IdGroups word_rows, Model& model, const Context& context) {
  const Options& options = model.options;
  LearnerSettings settings = plain_learning(data, method, options, context);
  settings.word_rows = std::move(word_rows);
  const std::vector<double> kept = kept_counts(model.words.counts(), settings.windows.keep);

  if (options.loss == LossKind::hsigmoid) {
    // On the counts that subsampling keeps, paths are shortest and each node has even odds.
    settings.paths = options.tree == "huffman" && method.adaptive
                         ? huffman_tree(std::vector<uint64_t>(kept.begin(), kept.end())).paths()
                         : choose_paths(data, model, context);
  }
  if (!method.adaptive) return settings;
  settings.windows.pieces = pieces_per_visit(data.text.corpus, options.window);
  set_row_rates(RowRates(kept, method.highest_row_rate), kept, settings);
  return settings;
}

Model train_embedding(const TextData& data, const Options& asked, const Validator& validate,
                      const Context& context) {
  require_two_words(data.text.words, asked);
  const EmbeddingMethod method = choose_method(asked, data.initial.get());
  Model model{.options = asked, .words = data.text.words};
  method.record_in(model);
  const Options& options = model.options;

  if (data.initial && sums_word_vectors(data.initial->options) && !sums_word_vectors(options) &&
      keeps_output_rows(*data.initial, options)) {
    context.warn(
        message("the initial model's vectors are sums; set $word_vectors sum to keep that"));
  }

  SubwordRows subwords;
  if (options.char_ngrams.max > 0) {
    subwords = assign_subword_rows(model.words, options.char_ngrams, options.buckets);
    model.tensors[kSubwordBuckets] = Tensor::of(subwords.buckets);
  }
  const EmbeddingLearners learners(options, model.words.counts(),
                                   choose_learning(data, method, subwords.of_word, model, context));
  Plan plan = start_plan(options, validate);
  add_chunks(data.text.corpus, plan);
  require_memory_for(
      model.words.size() + subwords.buckets.size() + learners.output_rows(), options.dim, plan,
      context,
      subwords.buckets.empty()
          ? message("lower $dim, or lower $max_vocab, or raise $min_count")
          : message("lower $dim or $buckets, or lower $max_vocab, or raise $min_count"));
  plan.tables =
      embedding_tables(model, subwords, learners.output_rows(), data.initial.get(), context);
  subwords = {};
  learners.add_to(plan);
  run_training(model, std::move(plan), context);
  return model;
}

}  // namespace

Options embedding_defaults(const char* name) { return {.model = name, .lr = kAutoReal}; }

void require_two_words(const Vocabulary& words, const Options& options) {
  if (words.size() >= 2) return;
  throw Error("the corpus has only one word, {}, that occurs {} times or more; vectors need two",
              quote(words[0]), options.min_count);
}

LearnerSettings plain_learning(const TextData& data, const EmbeddingMethod& method,
                               const Options& options, const Context& context) {
  const auto counts = data.text.words.counts();
  LearnerSettings settings{
      .windows = {&data.text.corpus, keep_thresholds(counts, options.subsample), options.window},
      .score_offset = method.score_offset};
  const std::vector<double> kept = kept_counts(counts, settings.windows.keep);
  const double kept_words = std::reduce(kept.begin(), kept.end());
  warn_if_few_kept(counts, kept_words, context);
  settings.top_share = std::ranges::max(kept) / kept_words;
  return settings;
}

Trainer prepare_embedding(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context) {
  const EditedSource shortened(input, [&] { return last_item_dropper(options.tokenizer); });
  const auto data = read_text_data(options.hold_out_last ? shortened : input, initial, options,
                                   corpus_settings(options), context);
  require_pairs(input, data->text.corpus, options, context);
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
    QuietProgress silent(context);
    return train_embedding(data, options, {}, context.local(silent)).tensor(kOutputTable);
  };
}

}  // namespace wordkiln
