#include <algorithm>

#include "model_state.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/fasttext.h"
#include "wordkiln/fasttext/features.h"
#include "wordkiln/text/subwords.h"
#include "wordkiln/vectors/word_vectors.h"

namespace wordkiln {
namespace {

// In the order of `append_ngram_buckets`.
std::vector<std::string> ngrams_of(std::string_view word, LengthRange lengths) {
  const std::string marked = fmt::format("<{}>", word);
  std::vector<size_t> starts;
  for (size_t at = 0; at <= marked.size(); ++at) {
    if (!is_utf8_continuation(marked[at])) starts.push_back(at);
  }
  std::vector<std::string> ngrams;
  for (size_t first = 0; word != kEndOfLine && first < starts.size(); ++first) {
    for (size_t end = first + lengths.min; end <= std::min(first + lengths.max, starts.size() - 1);
         ++end) {
      const bool lone_mark = end == first + 1 && (first == 0 || end + 1 == starts.size());
      if (!lone_mark) ngrams.push_back(marked.substr(starts[first], starts[end] - starts[first]));
    }
  }
  return ngrams;
}

void copy_row_or_zeros(const WeightTable& table, size_t id, size_t dim, float* out) {
  if (id < table.rows()) return table.copy_row(id, out);
  std::fill_n(out, dim, 0.0F);
}

Tensor copy_of(MatrixView<const float> table) {
  Matrix<float> copy(table.rows, table.cols);
  copy_rows(table, copy.view());
  return Tensor::of(std::move(copy));
}

}  // namespace

struct FastTextTables::State {
  explicit State(const TrainedModel& trained)
      : model(trained),
        summed(sums_word_vectors(model.options())
                   ? std::optional(with_vectors_as_input(content_of(model)))
                   : std::nullopt),
        content(summed ? *summed : content_of(model)),
        header(model.state().blaming([&] { return fasttext_header(model); })),
        input(content, kInputTable),
        index(content, input.rows()),
        is_pruned(content.metadata.contains(kPrunedKey)) {
    if (has_table(content, kOutputTable)) output = {content, kOutputTable};
    if (output.rows() > 0 && output.cols() != input.cols())
      throw Error("{}: its tables differ in width; the file is damaged", model.state().name());
  }

  TrainedModel model;
  std::optional<Model> summed;  // as fastText's format would hold it
  const Model& content;
  FastTextHeader header;
  WeightTable input;
  WeightTable output;
  SubwordIndex index;
  bool is_pruned;
};

FastTextTables::FastTextTables(const TrainedModel& model)
    : state_(std::make_shared<const State>(model)) {}

size_t FastTextTables::dim() const { return state_->input.cols(); }
bool FastTextTables::is_quantized() const { return state_->input.coded() != nullptr; }

size_t FastTextTables::input_rows() const {
  return state_->is_pruned ? state_->input.rows()
                           : state_->content.words.size() + state_->index.buckets();
}

size_t FastTextTables::output_rows() const {
  const bool has_labels = state_->header.kind == FastTextHeader::supervised;
  return (has_labels ? state_->content.labels : state_->content.words).size();
}

void FastTextTables::copy_input_row(size_t id, float* out) const {
  if (id >= input_rows()) throw UsageError("the input table has no row number {}", id);
  const size_t words = state_->content.words.size();
  const size_t held = id < words || state_->is_pruned ? id : state_->index.row_of(id - words);
  copy_row_or_zeros(state_->input, held, dim(), out);
}

void FastTextTables::copy_output_row(size_t id, float* out) const {
  if (id >= output_rows()) throw UsageError("the output table has no row number {}", id);
  copy_row_or_zeros(state_->output, id, dim(), out);
}

void FastTextTables::copy_word_vector(std::string_view word, float* out) const {
  thread_local RowBag bag;
  bag.clear();
  state_->index.add_word(state_->content.words.find(word), word, bag);
  bag.average(state_->input, {out, dim()});
}

std::vector<Subword> FastTextTables::subwords(std::string_view word) const {
  const Model& content = state_->content;
  std::vector<Subword> subwords;
  if (const uint32_t id = content.words.find(word); id != Vocabulary::kAbsent)
    subwords.push_back({std::string(word), id});
  if (state_->index.buckets() == 0 || content.options.char_ngrams.max == 0) return subwords;
  for (const std::string& ngram : ngrams_of(word, content.options.char_ngrams))
    subwords.push_back({ngram, row_of_ngram(ngram)});
  return subwords;
}

std::optional<uint32_t> FastTextTables::row_of_ngram(std::string_view ngram) const {
  const SubwordIndex& index = state_->index;
  if (index.buckets() == 0) return std::nullopt;
  const uint32_t bucket = fasttext_hash(ngram) % index.buckets();
  if (!state_->is_pruned) return state_->content.words.size() + bucket;
  const uint32_t row = index.row_of(bucket);
  return row == SubwordIndex::kNoRow ? std::nullopt : std::optional(row);
}

TrainedModel FastTextTables::replaced(MatrixView<const float> input,
                                      MatrixView<const float> output) const {
  if (state_->is_pruned) throw UsageError("the tables of a pruned model cannot be replaced");
  if (input.rows != input_rows() || output.rows != output_rows() || input.cols != output.cols ||
      input.cols == 0) {
    throw UsageError("expected tables of {} and {} rows of one width, but found {}x{} and {}x{}",
                     input_rows(), output_rows(), input.rows, input.cols, output.rows, output.cols);
  }
  Model content = state_->content;
  erase_table(content, kInputTable);
  erase_table(content, kOutputTable);
  content.tensors.erase(kSubwordBuckets);
  content.tensors[kInputTable] = copy_of(input);
  content.tensors[kOutputTable] = copy_of(output);
  content.options.dim = input.cols;
  return to_trained(std::move(content));
}

}  // namespace wordkiln
