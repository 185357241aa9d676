#include "wordkiln/eval/classification.h"

#include <utility>

#include "wordkiln/base/error.h"
#include "wordkiln/io/labels.h"

namespace wordkiln {
namespace {

void require_labels(std::string_view input, uint64_t labelled, uint64_t records) {
  if (labelled > 0) return;
  if (records == 0) throw Error("{}: the file is empty, so there is nothing to score", input);
  throw Error(
      "{}: none of its {} records has a label; write labels as {}NAME, or name their column with "
      "$label_field; {}",
      input, records, kLabelPrefix, label_from_advice());
}

class LabelledRecords final : public TestSet {
 public:
  LabelledRecords(TestInput& input, const TestSettings& settings, MakePredictor make_predictor)
      : name_(input.name()),
        stream_(input.open(Reading::labelled)),
        options_(settings),
        make_predictor_(std::move(make_predictor)) {
    if (settings.once) return;
    std::vector<Record> records;
    size_t labelled = 0;
    for (Record record; stream_->next(record);)
      labelled += records.emplace_back(record).labels.empty() ? 0 : 1;
    require_labels(name_, labelled, records.size());
    held_ = from_records(std::move(records));
    stream_.reset();
  }

  Evaluation score(const Model& model, const Context& context) override {
    const auto records = held_ ? held_->open(Reading::labelled, context) : std::move(stream_);
    ClassificationTally tally(model, options_);
    judge_records(model, *make_predictor_(model), *records, tally.depth(), context.thread_count(),
                  [&](const JudgedRecord& judged) { tally.add(judged); });
    require_labels(name_, tally.records(), tally.unlabelled());
    if (!std::exchange(warned_, true)) warn_of_gaps(name_, tally, context);
    return tally.evaluation();
  }

 private:
  std::string name_;
  std::unique_ptr<RecordStream> stream_;
  EvalOptions options_;
  MakePredictor make_predictor_;
  Source held_;
  bool warned_ = false;
};

}  // namespace

void warn_of_gaps(std::string_view input, const ClassificationTally& tally,
                  const Context& context) {
  if (tally.unlabelled() > 0) {
    context.warn(
        fmt::format("{}: unlabelled records, which are not scored: {}", input, tally.unlabelled()));
  }
  if (tally.with_unknown_label() > 0) {
    context.warn(fmt::format("{}: records with a label that the model lacks, which is a miss: {}",
                             input, tally.with_unknown_label()));
  }
}

EvalTask classification_task(MakePredictor make_predictor) {
  // It is always chosen, as labelled rows can look just like word pairs.
  return {"classification", [make = std::move(make_predictor)](
                                TestInput& input, const TestSettings& settings, const Context&) {
            return std::make_unique<LabelledRecords>(input, settings, make);
          }};
}

}  // namespace wordkiln
