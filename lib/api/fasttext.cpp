#include "wordkiln/fasttext.h"

#include <algorithm>

#include "model_state.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/fasttext/predictor.h"

namespace wordkiln {
namespace {

constexpr double kNoiseExponent = 0.5;
// Enough work to be worth a thread.
constexpr size_t kBatchBytes = 32 << 10;

std::vector<std::span<const std::string_view>> batches_of(std::span<const std::string_view> lines) {
  std::vector<std::span<const std::string_view>> batches;
  while (!lines.empty()) {
    size_t count = 0;
    for (size_t bytes = 0; count < lines.size() && bytes < kBatchBytes; ++count)
      bytes += lines[count].size() + 1;
    batches.push_back(lines.first(count));
    lines = lines.subspan(count);
  }
  return batches;
}

}  // namespace

Options fasttext_options(std::string_view kind) {
  return {.reading = {.input_format = InputFormat::text, .encoding = "bytes"},
          .model = std::string(kind),
          .noise_exponent = kNoiseExponent,
          .compatible = Compatibility::fasttext,
          .tokenizer = TokenizerKind::ascii};
}

bool is_fasttext_classifier(const TrainedModel& model) {
  return is_fasttext_classifier(model.options());
}
std::string_view label_prefix(const TrainedModel& model) { return label_prefix(content_of(model)); }
FastTextHeader fasttext_header(const TrainedModel& model) {
  return fasttext_header(content_of(model));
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
bool FastTextClassifier::encode_line(std::string_view line, bool ends_line) {
  return encode(tokenizer_.split(line), ends_line);
}
std::span<const float> FastTextClassifier::hidden() const { return predictor_->hidden(); }
void FastTextClassifier::rank(size_t k, float threshold, std::vector<Prediction>& best) {
  predictor_->rank(k, threshold, best);
}
uint32_t FastTextClassifier::find_label(std::string_view token) const {
  return predictor_->features().find_label(token);
}

RankedLines FastTextClassifier::rank_lines(std::span<const std::string_view> lines, size_t k,
                                           float threshold, size_t threads) {
  const auto batches = batches_of(lines);
  threads = batches.size() > 1 ? std::min(thread_count(threads), batches.size()) : 1;
  while (helpers_.size() + 1 < threads)
    helpers_.push_back(std::make_unique<FastTextClassifier>(*this));
  std::vector<RankedLines> parts(batches.size());
  parallel_for(batches.size(), threads, [&](size_t batch, size_t thread) {
    FastTextClassifier& classifier = thread == 0 ? *this : *helpers_[thread - 1];
    RankedLines part;
    std::vector<Prediction> best;
    for (const std::string_view line : batches[batch]) {
      classifier.encode_line(line);
      classifier.rank(k, threshold, best);
      part.predictions.insert(part.predictions.end(), best.begin(), best.end());
      part.ends.push_back(part.predictions.size());
    }
    parts[batch] = std::move(part);
  });
  RankedLines all;
  for (const RankedLines& part : parts) {
    for (const size_t end : part.ends) all.ends.push_back(all.predictions.size() + end);
    all.predictions.insert(all.predictions.end(), part.predictions.begin(), part.predictions.end());
  }
  return all;
}

void for_each_example(std::span<const std::string_view> tokens, bool ends_line,
                      const std::function<void(std::span<const std::string_view>, bool)>& take) {
  while (true) {
    const size_t length = std::find(tokens.begin(), tokens.end(), kEndOfLine) - tokens.begin();
    if (length == tokens.size() || (length + 1 == tokens.size() && !ends_line)) break;
    take(tokens.first(length), true);
    tokens = tokens.subspan(length + 1);
  }
  take(tokens, ends_line);
}

}  // namespace wordkiln
