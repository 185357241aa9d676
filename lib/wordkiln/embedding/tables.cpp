#include "wordkiln/embedding/tables.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/embedding/names.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/kind/tables.h"
#include "wordkiln/model/subword_index.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

constexpr const char* kPositionTable = "positions";

// About as many rows as a chunk uses ten times or more.
constexpr size_t kHotWords = 32;
constexpr size_t kHotSubwords = 128;
constexpr size_t kHotNodes = 128;

// word2vec's 0.5 / dim leaves the first part of a run with almost no gradient, and too wide a start
// stays in the vectors as noise. A mean of rows is shorter than they are.
float starting_radius(const Options& options) {
  const bool takes_means = options.model == kCbow || options.char_ngrams.max > 0;
  return (takes_means ? 1 : 0.3F) / std::sqrt(static_cast<float>(options.dim));
}

// `copies` gets as many of the rows as it has.
void draw_rows(MatrixView<float> rows, MatrixView<float> copies, const Options& options,
               const Context& context) {
  constexpr size_t kSlab = 4096;
  const float radius = starting_radius(options);
  parallel_for(divide_up(rows.rows, kSlab), context.thread_count(),
               [&](size_t slab, size_t /*thread*/) {
                 const size_t first = slab * kSlab;
                 randomise(rows.slice(first, std::min(kSlab, rows.rows - first)), radius,
                           options.seed, slab, context);
                 if (first >= copies.rows) return;
                 const size_t count = std::min(kSlab, copies.rows - first);
                 copy_rows<float>(rows.slice(first, count), copies.slice(first, count));
               });
}

void copy_subword_rows(const Model& initial, const Model& model, const SubwordRows& subwords,
                       MatrixView<float> input) {
  const WeightTable old(initial, kInputTable);
  const SubwordIndex index(initial, old.rows());
  if (index.buckets() != model.options.buckets || old.cols() != input.cols) return;
  for (size_t k = 0; k < subwords.buckets.size(); ++k) {
    const uint32_t row = index.row_of(subwords.buckets[k]);
    if (row != SubwordIndex::kNoRow) old.copy_row(row, input[model.words.size() + k]);
  }
}

// A word's vector is the mean of its rows, so its own row makes up what the others lack.
void copy_word_vectors(const Model& initial, const Model& model, const SubwordRows& subwords,
                       MatrixView<float> input) {
  // A sum is split into its rows again, if the output rows carry over too.
  const WordVectors old(initial, keeps_output_rows(initial, model.options) ? VectorTable::input
                                                                           : VectorTable::chosen);
  if (old.dim() != input.cols) {
    throw UsageError("$init: its vectors have {0} values, but dim is {1}; pass $dim {0}", old.dim(),
                     input.cols);
  }
  const VectorOps<float>& ops = vector_ops<float>();
  for (size_t old_id = 0; old_id < old.size(); ++old_id) {
    const uint32_t id = model.words.find(old.words()[old_id]);
    if (id == Vocabulary::kAbsent) continue;
    old.copy_vector(old_id, input.row(id));
    if (subwords.of_word.ids.empty()) continue;
    const auto rows = subwords.of_word[id];
    ops.shrink(input.row(id), static_cast<float>(rows.size()), 0);
    for (const uint32_t row : rows.subspan(1)) ops.add_scaled(input.row(id), -1, input[row]);
  }
}

void start_from(const Model& initial, const Model& model, const SubwordRows& subwords,
                std::vector<Table>& tables) {
  copy_subword_rows(initial, model, subwords, tables[0].weights.view());
  copy_word_vectors(initial, model, subwords, tables[0].weights.view());
  if (keeps_output_rows(initial, model.options)) {
    const Tensor output = WeightTable(initial, kOutputTable).dense();
    copy_known_rows(initial.words, output.matrix<float>(), model.words, tables[1].weights.view());
  }
  if (model.options.position_weights && initial.tensors.contains(kPositionTable)) {
    const auto old = initial.tensor(kPositionTable).matrix<float>();
    const MatrixView<float> positions = tables[2].weights.view();
    if (old.rows == positions.rows && old.cols == positions.cols) copy_rows(old, positions);
  }
}

}  // namespace

bool keeps_output_rows(const Model& initial, const Options& options) {
  // A tree's nodes mean nothing under the tree of another vocabulary.
  const Options& old = initial.options;
  return has_table(initial, kOutputTable) &&
         (old.model == kSkipgram || old.model == kCbow || old.model == kDoc2vec) &&
         old.loss == options.loss && options.loss != LossKind::hsigmoid;
}

Table input_table(size_t words, size_t rows, size_t dim) {
  if (rows == words) return {kInputTable, Matrix<float>(rows, dim), true, kHotWords};
  // A word's own row is but one of many.
  return {kInputTable, Matrix<float>(rows, dim), true, kHotSubwords, words};
}

Table output_table(LossKind loss, size_t rows, size_t dim) {
  return {kOutputTable, Matrix<float>(rows, dim), true,
          loss == LossKind::hsigmoid ? kHotNodes : kHotWords};
}

std::vector<Table> embedding_tables(const Model& model, const SubwordRows& subwords,
                                    size_t output_rows, const Model* initial,
                                    const Context& context) {
  const Options& options = model.options;
  const size_t input_rows = model.words.size() + subwords.buckets.size();

  std::vector<Table> tables;
  tables.push_back(input_table(model.words.size(), input_rows, options.dim));
  tables.push_back(output_table(options.loss, output_rows, options.dim));
  // A word's two rows end up much alike, and from equal starts they need not first find each other.
  const bool tied = options.loss != LossKind::hsigmoid && initial == nullptr;
  draw_rows(tables[0].weights.view(), tables[1].weights.view().slice(0, tied ? output_rows : 0),
            options, context);
  if (options.position_weights) {
    Matrix<float> ones(2 * options.window, options.dim);
    for (size_t row = 0; row < ones.rows(); ++row) std::fill_n(ones[row], options.dim, 1.0F);
    tables.push_back({kPositionTable, std::move(ones), false, 2 * options.window});
  }
  if (initial != nullptr) start_from(*initial, model, subwords, tables);
  return tables;
}

}  // namespace wordkiln
