#include "wordkiln/eval/perplexity.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "wordkiln/base/threads.h"
#include "wordkiln/io/record_reader.h"
#include "wordkiln/model/language_model.h"
#include "wordkiln/text/corpus.h"
#include "wordkiln/text/tokenizer.h"

namespace wordkiln {
namespace {

// Tokens that one thread scores at once, and that each thread gets of a batch.
constexpr size_t kSliceTokens = 128;
constexpr size_t kThreadTokens = 64 * kSliceTokens;

// A record, or a piece of a very long one.
struct Piece {
  Record record;
  bool continued = false;
};

struct Total {
  uint64_t tokens = 0;  // with the records' ends
  uint64_t unknown = 0;
  double loss = 0;

  double perplexity() const { return tokens == 0 ? NAN : std::exp(loss / tokens); }
};

// Scores records in batches, in parallel, and reports them in order.
class Meter {
 public:
  Meter(const Model& model, const EvalOptions& options)
      : model_(model),
        options_(options),
        tokenizer_(model_.tokenizer),
        scorers_(thread_count(options.threads)) {}

  void add(const Piece& piece) {
    for (const auto token : tokenizer_.split(piece.record)) ids_.push_back(model_.id_of(token));
    if (piece.continued) return;
    if (!ids_.empty() && ids_.back() != Corpus::kRecordEnd) ids_.push_back(Corpus::kRecordEnd);
    records_.push_back({piece.record.line, piece.record.id, ids_.size()});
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
    if (!options_.reading.id_field.empty()) metrics.insert(metrics.begin(), {"id", record.id});
    metrics.insert(metrics.end(),
                   {{"tokens", own.tokens}, {"unknown", own.unknown}, {"line", record.line}});
    options_.per_record(metrics);
  }

  const LanguageModel model_;
  const EvalOptions& options_;
  Tokenizer tokenizer_;
  std::vector<std::optional<WordScorer>> scorers_;
  std::vector<uint32_t> ids_;
  std::vector<Pending> records_;
  uint64_t last_line_ = 0;
  Total total_;
};

class RunningText final : public TestSet {
 public:
  RunningText(std::unique_ptr<LineReader> lines, const EvalOptions& options)
      : name_(lines->name()),
        reader_(std::move(lines), options.reading, Reading::corpus),
        options_(options) {
    if (options.once) return;
    for (Piece piece; read(piece);) held_.push_back(piece);
    if (held_.empty()) throw nothing_to_score();
  }

  Evaluation score(const Model& model) override {
    Meter meter(model, options_);
    for (const Piece& piece : held_) meter.add(piece);
    if (options_.once) stream(meter);
    const Total total = meter.finish();
    if (total.tokens == 0 && !options_.per_record) throw nothing_to_score();
    return {.metrics = {{"perplexity", total.perplexity()},
                        {"tokens", total.tokens},
                        {"unknown", total.unknown}}};
  }

 private:
  bool read(Piece& piece) {
    if (!reader_.next(piece.record)) return false;
    piece.continued = reader_.continued();
    return true;
  }

  // Blank lines of plain text are reported too, so that the figures can be pasted beside the text.
  void stream(Meter& meter) {
    const bool every_line = reader_.format() == InputFormat::text;
    for (Piece piece; read(piece);) {
      if (every_line) meter.take_line(piece.record.line);
      meter.add(piece);
    }
    if (every_line) meter.pass_lines(reader_.lines().line_number());
  }

  Error nothing_to_score() const { return Error("{}: the file has no words to score", name_); }

  std::string name_;
  RecordReader reader_;
  EvalOptions options_;
  std::vector<Piece> held_;
};

}  // namespace

std::unique_ptr<TestSet> load_running_text(std::unique_ptr<LineReader> lines,
                                           const EvalOptions& options, Progress& /*progress*/) {
  return std::make_unique<RunningText>(std::move(lines), options);
}

}  // namespace wordkiln
