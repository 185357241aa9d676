#include "wordkiln/eval/regression.h"

#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/data/record_pipeline.h"
#include "wordkiln/eval/correlation.h"

namespace wordkiln {
namespace {

using Take = std::function<void(const Record&, double)>;

class Estimator final : public RecordWorker {
 public:
  Estimator(std::unique_ptr<Predictor> predictor, const Take& take)
      : predictor_(std::move(predictor)), take_(take) {}

  void process(std::span<const Record> batch) override {
    batch_ = batch;
    guesses_.clear();
    for (const Record& record : batch) guesses_.push_back(predictor_->estimate(record));
  }

  void deliver() override {
    for (size_t i = 0; i < guesses_.size(); ++i) take_(batch_[i], guesses_[i]);
  }

 private:
  std::unique_ptr<Predictor> predictor_;
  const Take& take_;
  std::span<const Record> batch_;
  std::vector<double> guesses_;
};

void require_records(size_t count, const std::string& name) {
  if (count == 0)
    throw Error("{}: it has no record with a score, so there is nothing to score", name);
}

class ScoredRecords final : public TestSet {
 public:
  ScoredRecords(TestInput& input, const TestSettings& settings, MakePredictor make_predictor)
      : name_(input.name()),
        stream_(input.open(Reading::scored)),
        make_predictor_(std::move(make_predictor)) {
    if (settings.once) return;
    std::vector<Record> records;
    for (Record record; stream_->next(record);) records.push_back(record);
    require_records(records.size(), name_);
    held_ = from_records(std::move(records));
    stream_.reset();
  }

  Evaluation score(const Model& model, const Context& context) override {
    const auto records = held_ ? held_->open(Reading::scored, context) : std::move(stream_);
    return {.metrics =
                estimate_records(*make_predictor_(model), *records, name_, context.thread_count())
                    .metrics()};
  }

 private:
  std::string name_;
  std::unique_ptr<RecordStream> stream_;
  MakePredictor make_predictor_;
  Source held_;
};

}  // namespace

std::vector<Metric> Estimates::metrics() const {
  double squares = 0;
  double distances = 0;
  for (size_t i = 0; i < truths.size(); ++i) {
    const double error = guesses[i] - truths[i];
    squares += error * error;
    distances += std::abs(error);
  }
  const auto count = static_cast<double>(truths.size());
  return {{"pearson", pearson(truths, guesses)},
          {"spearman", spearman(truths, guesses)},
          {"rmse", std::sqrt(squares / count)},
          {"mae", distances / count},
          {"records", uint64_t{truths.size()}}};
}

Estimates estimate_records(const Predictor& predictor, RecordStream& records,
                           const std::string& name, size_t threads, const Take& take) {
  Estimates all;
  const Take keep = [&](const Record& record, double guess) {
    all.truths.push_back(record.score.value());
    all.guesses.push_back(guess);
    if (take) take(record, guess);
  };
  process_records(records, threads,
                  [&] { return std::make_unique<Estimator>(predictor.clone(), keep); });
  require_records(all.truths.size(), name);
  return all;
}

EvalTask regression_task(MakePredictor make_predictor) {
  return {"regression", [make = std::move(make_predictor)](
                            TestInput& input, const TestSettings& settings, const Context&) {
            return std::make_unique<ScoredRecords>(input, settings, make);
          }};
}

}  // namespace wordkiln
