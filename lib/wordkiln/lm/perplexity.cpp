#include "wordkiln/lm/perplexity.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/base/threads.h"
#include "wordkiln/lm/language_model.h"
#include "wordkiln/text/corpus_reader.h"
#include "wordkiln/text/corpus_warnings.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// Tokens that one thread scores at once, and that each thread gets of a batch.
constexpr size_t kSliceTokens = 128;
constexpr size_t kThreadTokens = 64 * kSliceTokens;

struct Total {
  uint64_t tokens = 0;  // with the records' ends
  uint64_t unknown = 0;
  double loss = 0;

  double perplexity() const { return tokens == 0 ? NAN : std::exp(loss / tokens); }
};

// Scores records in batches, in parallel, and reports them in order.
class Meter {
 public:
  Meter(const Model& model, const EvalOptions& options, const Context& context)
      : model_(model),
        options_(options),
        context_(context),
        tokenizer_(model_.tokenizer),
        scorers_(context.thread_count()) {}

  void add(const Record& record) {
    for (const auto token : tokenizer_.split(record)) {
      ids_.push_back(model_.id_of(token));
      markers_ += token == kStartMarker || token == kEndWord ? 1 : 0;
    }
    if (record.continued) return;
    ++records_read_;
    if (!ids_.empty() && ids_.back() != Corpus::kRecordEnd) ids_.push_back(Corpus::kRecordEnd);
    records_.push_back({record.line, record.id, ids_.size()});
    if (ids_.size() + records_.size() >= kThreadTokens * scorers_.size()) flush();
  }

  // Gives an empty record to each line up to `last` that was not taken.
  void pass_lines(uint64_t last) {
    for (; options_.per_record && last_line_ < last; ++last_line_) {
      records_.push_back({last_line_ + 1, {}, ids_.size()});
    }
  }
  void take_line(uint64_t line) {
    pass_lines(line - 1);
    last_line_ = line;
  }

  void warn_of_markers(const std::string& input) const {
    warn_of_sentence_markers(input, markers_, records_read_, context_);
  }

  Total finish() {
    flush();
    return total_;
  }

 private:
  struct Pending {
    uint64_t line;
    std::string id;
    size_t end;  // in `ids_`
  };

  void flush() {
    std::vector<float> losses(ids_.size());
    parallel_for(divide_up(ids_.size(), kSliceTokens), scorers_.size(),
                 [&](size_t slice, size_t thread) {
                   context_.check_stop();
                   if (!scorers_[thread]) scorers_[thread].emplace(model_);
                   const size_t first = slice * kSliceTokens;
                   const size_t count = std::min(kSliceTokens, ids_.size() - first);
                   scorers_[thread]->score(ids_, first, std::span(losses).subspan(first, count));
                 });
    size_t at = 0;
    for (const Pending& record : records_) {
      Total own{record.end - at};
      for (; at < record.end; ++at) {
        own.loss += losses[at];
        own.unknown += ids_[at] == model_.unknown_word ? 1 : 0;
      }
      total_ = {total_.tokens + own.tokens, total_.unknown + own.unknown, total_.loss + own.loss};
      if (options_.per_record) report(record, own);
    }
    ids_.clear();
    records_.clear();
  }

  void report(const Pending& record, const Total& own) const {
    std::vector<Metric> metrics{{"perplexity", own.perplexity()}};
    if (options_.with_ids) metrics.insert(metrics.begin(), {"id", record.id});
    metrics.insert(metrics.end(),
                   {{"tokens", own.tokens}, {"unknown", own.unknown}, {"line", record.line}});
    options_.per_record(metrics);
  }

  const LanguageModel model_;
  const EvalOptions& options_;
  const Context& context_;
  Tokenizer tokenizer_;
  std::vector<std::optional<WordScorer>> scorers_;
  std::vector<uint32_t> ids_;
  std::vector<Pending> records_;
  uint64_t last_line_ = 0;
  uint64_t records_read_ = 0;
  uint64_t markers_ = 0;
  Total total_;
};

class RunningText final : public TestSet {
 public:
  RunningText(TestInput& input, const TestSettings& settings)
      : name_(input.name()), stream_(input.open(Reading::corpus)), options_(settings) {
    if (settings.once) return;
    for (Record record; stream_->next(record);) held_.push_back(record);
    if (held_.empty()) throw nothing_to_score();
    stream_.reset();
  }

  Evaluation score(const Model& model, const Context& context) override {
    Meter meter(model, options_, context);
    for (const Record& record : held_) meter.add(record);
    if (stream_) stream(meter);
    const Total total = meter.finish();
    if (!std::exchange(has_scored_, true)) meter.warn_of_markers(name_);
    if (total.tokens == 0 && !options_.per_record) throw nothing_to_score();
    return {.metrics = {{"perplexity", total.perplexity()},
                        {"tokens", total.tokens},
                        {"unknown", total.unknown}}};
  }

 private:
  // Blank lines of plain text are reported too, so that the figures can be pasted beside the text.
  void stream(Meter& meter) {
    for (Record record; stream_->next(record);) {
      if (stream_->text_lines() > 0) meter.take_line(record.line);
      meter.add(record);
    }
    meter.pass_lines(stream_->text_lines());
  }

  Error nothing_to_score() const { return Error("{}: the file has no words to score", name_); }

  std::string name_;
  std::unique_ptr<RecordStream> stream_;
  EvalOptions options_;
  std::vector<Record> held_;
  bool has_scored_ = false;
};

}  // namespace

EvalTask perplexity_task() {
  const auto load = [](TestInput& input, const TestSettings& settings, const Context&) {
    return std::make_unique<RunningText>(input, settings);
  };
  return {"lm", load, EvalTask::Chosen::unless_word_test, /*scores_each_record=*/true};
}

}  // namespace wordkiln
