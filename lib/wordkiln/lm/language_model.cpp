#include "wordkiln/lm/language_model.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/checks.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/model/weight_table.h"
#include "wordkiln/text/corpus.h"

namespace wordkiln {
namespace {

// Logits are computed for this many words at a time, which keeps them in the cache.
constexpr size_t kTileWords = 384;

uint32_t special_word(const Vocabulary& words, std::string_view word) {
  const uint32_t id = words.find(word);
  if (id == Vocabulary::kAbsent) throw Error("the model lacks the word {}; train it again", word);
  return id;
}

uint32_t rarest_of(const Vocabulary& words, uint32_t unknown, uint32_t end) {
  uint32_t rarest = unknown;
  for (uint32_t id = 0; id < words.size(); ++id) {
    if (id == unknown || id == end) continue;
    if (rarest == unknown || words.counts()[id] <= words.counts()[rarest]) rarest = id;
  }
  return rarest;
}

MatrixView<const float> table_of(const Model& model, const char* name, size_t rows, size_t cols,
                                 std::vector<Tensor>& held) {
  const auto table = held.emplace_back(WeightTable(model, name).dense()).matrix<float>();
  check_shape(fmt::format("the model's tensor '{}'", name), table, rows, cols);
  return table;
}

std::optional<Tree> tree_of(const Model& model) {
  if (model.options.loss != LossKind::hsigmoid) return std::nullopt;
  const auto children = model.tensor(kTreeTensor).list<uint32_t>();
  check_size("the model's tree", children.size(), 2 * (model.words.size() - 1));
  return Tree::from_links(children);
}

}  // namespace

LanguageModel::LanguageModel(const Model& model)
    : words(model.words),
      tokenizer(model.options.tokenizer),
      unknown_word(special_word(words, kUnknownWord)),
      end_word(special_word(words, kEndWord)),
      rarest_word(rarest_of(words, unknown_word, end_word)),
      shape(context_shape(model.options)),
      tree(tree_of(model)) {
  if (shape.window == kWholeRecord || shape.dim == 0 || shape.hidden == 0) {
    throw Error("the model's window, dim or hidden is not a size; train it again");
  }
  input = table_of(model, kInputTable, words.size(), shape.dim, tables);
  layer = table_of(model, kLayerTable, shape.hidden, shape.features(), tables);
  projection = table_of(model, kProjectionTable, shape.hidden, shape.dim, tables);
  output = table_of(model, kOutputTable, tree ? tree->rows() : words.size(), shape.dim, tables);
}

MatrixView<const float> WordScorer::encode(std::span<const uint32_t> ids, size_t first,
                                           size_t count) {
  contexts_.clear();
  for (size_t at = first; at < first + count; ++at) {
    append_context(ids.first(at), model_.shape.window, model_.end_word, contexts_);
  }
  rows_.clear();
  for (const uint32_t id : contexts_.ids) rows_.push_back(model_.input[id]);
  if (encoded_.rows() < count) encoded_ = Matrix<float>(count, model_.shape.dim);
  const MatrixView<float> encoded = encoded_.view().slice(0, count);
  fill_zeros(encoded);
  network_.forward(contexts_, {rows_.data(), model_.layer, model_.projection}, encoded);
  return encoded;
}

void WordScorer::score(std::span<const uint32_t> ids, size_t first, std::span<float> losses,
                       std::optional<uint32_t> stand_in) {
  // ln 100. Without it, the easy words between unknown ones make gibberish look fluent.
  constexpr double kUnseenCost = 4.6;
  const MatrixView<const float> contexts = encode(ids, first, losses.size());
  const std::vector<double> sums =
      model_.tree ? std::vector<double>(losses.size()) : log_partitions(contexts);
  for (size_t k = 0; k < losses.size(); ++k) {
    const uint32_t word = ids[first + k] == Corpus::kRecordEnd ? model_.end_word : ids[first + k];
    double loss = unnormalised_loss(contexts.row(k), word);
    if (stand_in && word == model_.unknown_word)
      loss = std::max(loss, unnormalised_loss(contexts.row(k), *stand_in) + kUnseenCost);
    losses[k] = std::max(static_cast<float>(sums[k] + loss), 0.0F);
  }
}

double WordScorer::unnormalised_loss(std::span<const float> context, uint32_t word) const {
  if (!model_.tree) return -logit(context, word);
  double loss = 0;
  model_.tree->climb(word, [&](uint32_t node, bool bit) {
    loss += logistic_loss<float>(logit(context, node), bit);
  });
  return loss;
}

std::vector<double> WordScorer::log_partitions(MatrixView<const float> contexts) {
  if (logits_.cols() < contexts.rows) logits_ = Matrix<float>(kTileWords, contexts.rows);
  std::vector<double> totals(contexts.rows);
  std::vector<float> parts(contexts.rows);
  for (size_t first = 0; first < model_.output.rows; first += kTileWords) {
    rows_.resize(std::min(kTileWords, model_.output.rows - first));
    for (size_t j = 0; j < rows_.size(); ++j) rows_[j] = model_.output[first + j];
    const MatrixView<float> tile{logits_[0], rows_.size(), contexts.rows, logits_.stride()};
    ops_.dot_shared(contexts, rows_.data(), tile);
    ops_.softmax_columns(tile, parts.data());
    for (size_t k = 0; k < totals.size(); ++k) {
      totals[k] = first == 0 ? parts[k] : totals[k] + softplus(parts[k] - totals[k]);
    }
  }
  return totals;
}

}  // namespace wordkiln
