#include "wordkiln/data/generated_source.h"

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/skipped_records.h"
#include "wordkiln/io/targets.h"

namespace wordkiln {

class GeneratedSource::Stream final : public RecordStream {
 public:
  Stream(const GeneratedSource& source, Reading reading, const Context& context)
      : source_(source),
        reading_(reading),
        context_(context),
        next_(source.start_(reading, context)) {}

  bool next(Record& record) override {
    while (generate(record)) {
      const std::string problem = problem_with(record);
      if (problem.empty()) {
        remove_repeats(record.labels);
        return true;
      }
      if (source_.bad_records_ != BadRecords::skip)
        throw Error("{}:{}: {}", source_.name_, record.line, problem);
      skipped_.add("record", record.line, problem);
    }
    skipped_.report(source_.name_, context_.listener());
    return false;
  }

  std::optional<double> fraction() const override {
    if (source_.size_ == 0) return std::nullopt;
    return static_cast<double>(count_) / static_cast<double>(source_.size_);
  }

 private:
  bool generate(Record& record) {
    context_.check_stop();
    record.clear();
    record.line = count_ + 1;
    ended_ = ended_ || !next_(record);
    count_ += ended_ ? 0 : 1;
    return !ended_;
  }

  std::string problem_with(Record& record) const {
    if (!std::isfinite(record.weight) || record.weight < 0)
      return "the weight is not a number of 0 or more";
    if (record.text.size() > kLongestRecord)
      return "the text is too long; cut it into several records";
    for (const SparseFeature& feature : record.features) {
      if (reading_ == Reading::corpus) return "sparse data has no words; train a classifier on it";
      if (!std::isfinite(feature.value)) return "a feature's value is not a number";
    }
    return has_targets(reading_) ? resolve_targets(record, reading_) : std::string();
  }

  const GeneratedSource& source_;
  Reading reading_;
  const Context& context_;
  Generator next_;
  uint64_t count_ = 0;
  SkippedRecords skipped_;
  bool ended_ = false;
};

std::unique_ptr<RecordStream> GeneratedSource::open(Reading reading, const Context& context) const {
  if (opened_.exchange(true) && !can_reread()) {
    throw UsageError("{} can be read only once; wrap the source in `cached` to use it again",
                     name_);
  }
  return std::make_unique<Stream>(*this, reading, context);
}

Source from_records(std::vector<Record> records) {
  const auto held = std::make_shared<const std::vector<Record>>(std::move(records));
  const auto start = [held](Reading, const Context&) {
    return [&all = *held, at = size_t{0}](Record& record) mutable {
      if (at == all.size()) return false;
      record = all[at++];
      if (record.line == 0) record.line = at;
      return true;
    };
  };
  return std::make_shared<GeneratedSource>("the input", GeneratedSource::Passes::many, start,
                                           held->size());
}

Source from_texts(std::vector<std::string> texts, std::vector<std::string> labels) {
  if (!labels.empty() && labels.size() != texts.size()) {
    throw UsageError("there are {} texts but {} labels; give one for each", texts.size(),
                     labels.size());
  }
  std::vector<Record> records(texts.size());
  for (size_t i = 0; i < texts.size(); ++i) {
    records[i].text = std::move(texts[i]);
    if (!labels.empty() && !labels[i].empty()) records[i].labels.push_back(std::move(labels[i]));
  }
  return from_records(std::move(records));
}

Source from_generator(Generator next) {
  return std::make_shared<GeneratedSource>(
      "the input", GeneratedSource::Passes::one,
      [next = std::move(next)](Reading, const Context&) mutable { return std::move(next); });
}

}  // namespace wordkiln
