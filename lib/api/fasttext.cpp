#include "wordkiln/fasttext.h"

#include <algorithm>

#include "model_state.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/fasttext/predictor.h"
#include "wordkiln/text/subwords.h"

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

}  // namespace

bool is_fasttext_classifier(const TrainedModel& model) {
  return is_fasttext_classifier(model.options());
}
std::string_view label_prefix(const TrainedModel& model) { return label_prefix(content_of(model)); }
FastTextHeader fasttext_header(const TrainedModel& model) {
  return fasttext_header(content_of(model));
}

std::vector<Subword> subwords_of(const TrainedModel& model, std::string_view word) {
  const Model& content = content_of(model);
  const SubwordIndex index(content, WeightTable(content, kInputTable).rows());
  std::vector<Subword> subwords;
  if (const uint32_t id = content.words.find(word); id != Vocabulary::kAbsent)
    subwords.push_back({std::string(word), id});
  if (index.buckets() == 0 || content.options.char_ngrams.max == 0) return subwords;
  for (std::string& ngram : ngrams_of(word, content.options.char_ngrams)) {
    const uint32_t row = index.row_of(fasttext_hash(ngram) % index.buckets());
    subwords.push_back(
        {std::move(ngram), row == SubwordIndex::kNoRow ? std::nullopt : std::optional(row)});
  }
  return subwords;
}

FastTextClassifier::FastTextClassifier(const TrainedModel& model) {
  if (!is_fasttext_classifier(model)) {
    throw Error("{}: not a fastText classifier{}", model.state().name(),
                model.labels().empty() ? "; `supervised` trains one"
                                       : "; use `wordkiln predict` or `eval`");
  }
  predictor_ = std::make_unique<FastTextPredictor>(content_of(model));
}

FastTextClassifier::FastTextClassifier(const FastTextClassifier& other)
    : predictor_(std::make_unique<FastTextPredictor>(*other.predictor_)) {}
FastTextClassifier::~FastTextClassifier() = default;

bool FastTextClassifier::encode(std::span<const std::string_view> tokens, bool ends_line) {
  return predictor_->encode(tokens, ends_line);
}
std::span<const float> FastTextClassifier::hidden() const { return predictor_->hidden(); }
void FastTextClassifier::rank(size_t k, float threshold, std::vector<Prediction>& best) {
  predictor_->rank(k, threshold, best);
}
uint32_t FastTextClassifier::find_label(std::string_view token) const {
  return predictor_->features().find_label(token);
}

}  // namespace wordkiln
