#include "wordkiln/vectors/word_vectors.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/text/phrases.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// In double, where the squares of floats neither overflow nor vanish.
double dot(std::span<const float> a, std::span<const float> b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(),
                               [](double x, double y) { return x * y; });
}

}  // namespace

WordVectors::WordVectors(const Model& model, VectorTable table)
    : model_(&model), words_(&model.words) {
  const char* name = kInputTable;
  if (table == VectorTable::documents) {
    if (model.documents.empty()) throw Error("only a doc2vec model has vectors for documents");
    words_ = &model.documents;
    name = kDocumentTable;
  } else if (has_only_document_vectors(model)) {
    throw Error("dbow under hsigmoid has no word vectors; use $vectors documents");
  } else if (!model.documents.empty() && !has_table(model, kInputTable)) {
    name = kOutputTable;
  } else if (table == VectorTable::output) {
    if (model.options.loss == LossKind::hsigmoid) {
      throw Error("under hsigmoid the output rows belong to tree nodes; use $vectors input");
    }
    if (!model.labels.empty()) words_ = &model.labels;
    name = kOutputTable;
  }
  if (!has_table(model, name) || words_->empty()) {
    throw Error("the model has no {} vectors for its words", name);
  }
  table_ = WeightTable(model, name);
  if (table_.rows() < size() || dim() == 0) {
    throw Error("the model has {} words but a {}x{} {} table; the file is damaged", size(),
                table_.rows(), dim(), name);
  }
  if (std::string_view(name) == kInputTable) subwords_ = SubwordIndex(model, table_.rows());
  if (table == VectorTable::chosen && sums_word_vectors(model.options)) open_sum();
}

void WordVectors::open_sum() {
  added_ = WeightTable(*model_, kOutputTable);
  if (added_.rows() < size() || added_.cols() != dim()) {
    throw Error("the model's input and output tables differ in shape; the file is damaged");
  }
  centre_.resize(dim());
  std::vector<double> total(dim());
  std::vector<float> vector(dim());
  for (size_t id = 0; id < size(); ++id) {
    copy_vector(id, vector);
    std::ranges::transform(total, vector, total.begin(), std::plus());
  }
  const auto words = static_cast<double>(size());
  std::ranges::transform(total, centre_.begin(), [=](double sum) { return sum / words; });
}

uint32_t WordVectors::find(std::string_view word) const {
  const uint32_t id = words_->find(word);
  if (id != Vocabulary::kAbsent) return id;
  const std::string stored = Tokenizer(model_->options.tokenizer).normalize(word);
  return words_->find(model_->options.phrases ? phrase_spelling(stored) : stored);
}

std::vector<std::string> WordVectors::query_words(const Record& record) const {
  std::vector<std::string> words = record.tokens;
  std::string_view text = trim(record.text);
  if (!text.empty() && find(text) != Vocabulary::kAbsent) {
    words.emplace_back(text);
  } else {
    while (!text.empty()) words.emplace_back(take_word(text));
  }
  return words;
}

void WordVectors::copy_vector(size_t id, std::span<float> out) const {
  if (subwords_.buckets() > 0) {
    spell(id, words()[id], out);
    return;
  }
  table_.copy_row(id, out.data());
  if (centre_.empty()) return;
  const auto row = static_cast<uint32_t>(id);
  added_.add_rows({&row, 1}, nullptr, out.data());
  std::ranges::transform(out, centre_, out.begin(), std::minus());
}

bool WordVectors::spell(uint32_t id, std::string_view word, std::span<float> out) const {
  thread_local RowBag bag;
  bag.clear();
  subwords_.add_word(id, word, bag);
  bag.average(table_, out);
  return !bag.rows.empty();
}

bool WordVectors::lookup(std::string_view word, std::span<float> out) const {
  const uint32_t id = find(word);
  if (id == Vocabulary::kAbsent) {
    return spell(id, Tokenizer(model_->options.tokenizer).normalize(word), out);
  }
  copy_vector(id, out);
  return true;
}

void WordVectors::sentence_vector(const Record& record, std::span<float> out) const {
  Tokenizer tokenizer(model_->options.tokenizer);

  std::fill(out.begin(), out.end(), 0.0F);
  std::vector<float> vector(dim());
  size_t count = 0;
  std::span<const std::string_view> tokens = tokenizer.split(record);
  std::vector<std::string_view> joined;
  if (model_->options.phrases) tokens = joined = join_phrases(tokens, *words_);
  for (const std::string_view word : tokens) {
    if (!lookup(word, vector) || !normalize(vector)) continue;
    std::transform(out.begin(), out.end(), vector.begin(), out.begin(), std::plus());
    ++count;
  }
  for (float& value : out) value /= static_cast<float>(std::max<size_t>(count, 1));
}

Tensor WordVectors::dense() const {
  if (subwords_.buckets() == 0 && centre_.empty()) return table_.dense();
  Matrix<float> rows(size(), dim());
  for (size_t id = 0; id < size(); ++id) copy_vector(id, rows.view().row(id));
  return Tensor::of(std::move(rows));
}

Matrix<float> WordVectors::unit_vectors(std::span<const uint32_t> ids,
                                        const Context& context) const {
  constexpr size_t kBatch = 4096;
  Matrix<float> units(ids.size(), dim());
  parallel_for(divide_up(ids.size(), kBatch), context.thread_count(), [&](size_t batch, size_t) {
    context.check_stop();
    for (size_t i = batch * kBatch; i < std::min(ids.size(), (batch + 1) * kBatch); ++i) {
      copy_vector(ids[i], units.view().row(i));
      normalize(units.view().row(i));
    }
  });
  return units;
}

Model with_vectors_as_input(Model model) {
  if (!sums_word_vectors(model.options)) return model;
  Tensor sums = WordVectors(model).dense();
  erase_table(model, kInputTable);
  erase_table(model, kOutputTable);
  model.tensors[kInputTable] = std::move(sums);
  model.options.word_vectors = WordVectorKind::input;
  return model;
}

bool normalize(std::span<float> vector) {
  const double scale = 1 / std::sqrt(dot(vector, vector));
  const bool has_direction = std::isfinite(scale) && scale > 0;
  for (float& value : vector) value = has_direction ? static_cast<float>(value * scale) : 0.0F;
  return has_direction;
}

double cosine(std::span<const float> a, std::span<const float> b) {
  const double result = dot(a, b) / std::sqrt(dot(a, a) * dot(b, b));
  return std::isfinite(result) ? std::clamp(result, -1.0, 1.0) : 0.0;
}

}  // namespace wordkiln
