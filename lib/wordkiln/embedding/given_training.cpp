#include "wordkiln/embedding/given_training.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

#include "wordkiln/base/error.h"
#include "wordkiln/embedding/document_learners.h"
#include "wordkiln/embedding/learners.h"
#include "wordkiln/embedding/method.h"
#include "wordkiln/embedding/names.h"
#include "wordkiln/embedding/tables.h"
#include "wordkiln/kind/planning.h"
#include "wordkiln/text/pieces.h"
#include "wordkiln/train/combined_learners.h"
#include "wordkiln/train/trainer.h"

namespace wordkiln {
namespace {

constexpr const char* kNodeTable = "nodes";

void check_lists(RowLists lists, size_t words, size_t rows, std::string_view name) {
  const auto offsets = lists.offsets;
  const bool has_a_list_for_each =
      offsets.size() == words + 1 && offsets.front() == 0 && offsets.back() == lists.rows.size() &&
      std::ranges::adjacent_find(offsets, std::greater_equal()) == offsets.end();
  if (!has_a_list_for_each || std::ranges::max(lists.rows) >= rows)
    throw UsageError("each word's {} must have one row or more, all below {}", name, rows);
}

void check(const GivenModel& model, size_t text_words, const GivenRun& run) {
  const auto require = [](bool holds, std::string_view need) {
    if (!holds) throw UsageError("training needs {}", need);
  };
  const auto is_rate = [](double rate) { return rate >= 0 && std::isfinite(rate); };
  const size_t words = model.counts.size();
  const size_t dim = model.input.cols;
  require(words >= std::max<size_t>(text_words, 2) && model.keep_chances.size() == words,
          "two words or more, each with a count and a chance to be kept");
  require(std::ranges::all_of(model.keep_chances, [](double p) { return p >= 0 && p <= 1; }),
          "chances from 0 to 1");
  require(dim > 0 && model.input.rows >= words, "an input row for each word");
  require(model.input_rates.empty() || model.input_rates.size() == model.input.rows,
          "a rate for each input row, or for none");
  require(model.output.rows > 0 || model.nodes.rows > 0, "an output table or a tree");
  require(model.output.rows == 0 || (model.output.rows == words && model.output.cols == dim),
          "an output row for each word, as wide as an input row");
  require(model.output.rows == 0 || (run.negatives > 0 && run.negatives <= 100'000),
          "1 to 100000 negatives");
  require(run.window > 0 && run.epochs > 0, "a window and an epoch");
  require(is_rate(run.first_rate) && is_rate(run.last_rate), "finite rates of 0 or more");
  if (!model.word_rows.offsets.empty())
    check_lists(model.word_rows, words, model.input.rows, "input");
  if (const auto& documents = model.documents) {
    const auto [offsets, rows] = documents->rows_of_records;
    const size_t count = documents->table.rows;
    require(documents->table.cols == dim && model.word_rows.offsets.empty(),
            "documents as wide as the words, which have one row each");
    require(documents->rates.empty() || documents->rates.size() == count,
            "a rate for each document, or for none");
    require(!offsets.empty() && std::ranges::is_sorted(offsets) && offsets.back() == rows.size() &&
                std::ranges::all_of(rows, [=](uint32_t row) { return row < count; }),
            "a list of documents for each record");
  }
  if (model.nodes.rows == 0) return;
  require(model.nodes.cols == dim && model.path_bits.size() == model.paths.rows.size(),
          "nodes as wide as an input row, and a bit for each node of a path");
  check_lists(model.paths, words, model.nodes.rows, "path");
}

IdGroups groups_of(RowLists lists, std::span<const uint8_t> values = {}) {
  if (lists.offsets.empty()) return {};
  return {{lists.offsets.begin(), lists.offsets.end()},
          {lists.rows.begin(), lists.rows.end()},
          {values.begin(), values.end()}};
}

std::vector<uint32_t> thresholds_of(std::span<const double> chances) {
  std::vector<uint32_t> keep(chances.size());
  std::ranges::transform(chances, keep.begin(), [](double p) { return std::ceil(p * 0x1p31); });
  while (keep.size() > 1 && keep.back() == keep[keep.size() - 2]) keep.pop_back();
  return keep;
}

class GivenTraining {
 public:
  GivenTraining(const GivenModel& model, const Corpus& corpus, const GivenRun& run)
      : model_(model), corpus_(corpus), run_(run), keep_(thresholds_of(model.keep_chances)) {}

  double train(std::span<const uint64_t> text_counts, const Context& context) {
    const std::vector<double> kept = kept_counts(text_counts, keep_);
    const double kept_words = std::reduce(kept.begin(), kept.end());
    if (kept_words == 0) return 0;
    const double top_share = std::ranges::max(kept) / kept_words;

    Model trained{.options = options_for(LossKind::negative_sampling)};
    Plan plan = start_plan(trained.options, {});
    plan.settings.final_rate = run_.last_rate;
    add_chunks(corpus_, plan);
    require_memory_for(model_.input.rows + model_.output.rows + model_.nodes.rows,
                       model_.input.cols, plan, context, "training takes a copy of them");
    add_table(input_table(model_.counts.size(), model_.input.rows, model_.input.cols), model_.input,
              plan);
    if (const auto& documents = model_.documents) {
      const MatrixView<float> given = documents->table;
      add_table({kDocumentTable, Matrix<float>(given.rows, given.cols)}, given, plan);
    }
    if (model_.output.rows > 0) add_loss(LossKind::negative_sampling, top_share, plan);
    if (model_.nodes.rows > 0) add_loss(LossKind::hsigmoid, top_share, plan);
    plan.make_learner = makers_.front();
    if (makers_.size() > 1) take_turns(makers_, plan);
    LossSum loss;
    if (run_.measures_loss) loss.watch(plan);

    run_training(trained, std::move(plan), context);
    for (const auto& [name, given] : given_tables_)
      copy_rows(trained.tensor(name).matrix<float>(), given);
    return loss.estimate();
  }

 private:
  Options options_for(LossKind loss) const {
    const bool has_subwords = !model_.word_rows.offsets.empty();
    return {.model = run_.skipgram ? kSkipgram : kCbow,
            .loss = loss,
            .dim = model_.input.cols,
            .window = run_.window,
            .negatives = run_.negatives,
            .noise_exponent = run_.noise_exponent,
            // The learners ask only whether there are any.
            .char_ngrams = has_subwords ? LengthRange{1, 1} : LengthRange{},
            .epochs = run_.epochs,
            .lr = run_.first_rate,
            .seed = run_.seed};
  }

  void add_table(Table table, MatrixView<float> given, Plan& plan) {
    copy_rows<float>(given, table.weights.view());
    given_tables_.emplace_back(table.name, given);
    plan.tables.push_back(std::move(table));
  }

  LearnerSettings settings_for(LossKind loss, double top_share) const {
    const bool is_tree = loss == LossKind::hsigmoid;
    LearnerSettings settings{
        .windows = {&corpus_, keep_, run_.window, pieces_per_visit(corpus_, run_.window),
                    run_.shrinks_windows},
        .top_share = top_share,
        .word_rows = groups_of(model_.word_rows),
        .paths = is_tree ? groups_of(model_.paths, model_.path_bits) : IdGroups(),
        .score_offset = is_tree ? 0 : model_.score_offset};
    // By the vocabulary's counts, which hold all the text that a word has been trained on.
    const std::vector<double> kept = kept_counts(model_.counts, keep_);
    const double highest = highest_row_rate(
        options_for(loss), std::max(run_.first_rate, run_.peak_rate), run_.is_pretrained);
    set_row_rates(RowRates(kept, highest), kept, settings);
    if (model_.input_rates.empty()) return settings;
    settings.input_rates.resize(model_.input.rows, 1);
    std::ranges::transform(settings.input_rates, model_.input_rates, settings.input_rates.begin(),
                           std::multiplies());
    return settings;
  }

  void add_loss(LossKind loss, double top_share, Plan& plan) {
    const bool is_tree = loss == LossKind::hsigmoid;
    const MatrixView<float> given = is_tree ? model_.nodes : model_.output;
    Table table = output_table(loss, given.rows, given.cols);
    if (is_tree) table.name = kNodeTable;
    add_table(std::move(table), given, plan);
    const Options& options = options_.emplace_back(options_for(loss));
    const size_t own = plan.tables.size() - 1;
    std::vector<size_t> used{0, own};
    if (const auto& given_documents = model_.documents) {
      const auto [mode, rows, rows_of_records, rates] = *given_documents;
      const DocumentSettings documents{mode, rows.rows, groups_of(rows_of_records), rates};
      document_learners_
          .emplace_back(options, model_.counts, settings_for(loss, top_share), documents)
          .add_to(plan);
      used = {1, own, 0};
    } else {
      learners_.emplace_back(options, model_.counts, settings_for(loss, top_share)).add_to(plan);
    }
    // Its owner may have made the tree anew, and then a high loss is no sign of divergence.
    if (is_tree) plan.untrained_loss = 0;
    makers_.emplace_back([make = plan.make_learner, used](std::span<RowAccess* const> tables) {
      std::vector<RowAccess*> chosen(used.size());
      std::ranges::transform(used, chosen.begin(), [&](size_t index) { return tables[index]; });
      return make(chosen);
    });
  }

  const GivenModel& model_;
  const Corpus& corpus_;
  const GivenRun& run_;
  std::vector<uint32_t> keep_;
  std::vector<std::pair<std::string, MatrixView<float>>> given_tables_;
  std::deque<Options> options_;
  std::deque<EmbeddingLearners> learners_;
  std::deque<DocumentLearners> document_learners_;
  std::vector<MakeLearner> makers_;
};

}  // namespace

double train_given(const GivenModel& model, const Corpus& corpus,
                   std::span<const uint64_t> text_counts, const GivenRun& run,
                   const Context& context) {
  check(model, text_counts.size(), run);
  return GivenTraining(model, corpus, run).train(text_counts, context);
}

InferenceSettings inference_settings(const GivenModel& model, const GivenRun& run) {
  const size_t words = model.counts.size();
  if (words == 0 || model.keep_chances.size() != words || run.window == 0)
    throw UsageError("inference needs a window, and words with a count and a chance to be kept");
  InferenceSettings settings{.keep = thresholds_of(model.keep_chances),
                             .negatives = run.negatives,
                             .score_offset = model.score_offset,
                             .radius = run.window,
                             .shrinks = run.shrinks_windows};
  if (run.negatives > 0) settings.noise.emplace(model.counts, run.noise_exponent);
  if (model.paths.rows.empty()) return settings;
  if (model.path_bits.size() != model.paths.rows.size())
    throw UsageError("inference needs a bit for each node of a path");
  check_lists(model.paths, words, words, "path");
  settings.paths = groups_of(model.paths, model.path_bits);
  return settings;
}

}  // namespace wordkiln
