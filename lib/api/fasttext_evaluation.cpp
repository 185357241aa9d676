#include <algorithm>
#include <limits>

#include "wordkiln/fasttext.h"
#include "wordkiln/records.h"

namespace wordkiln {
namespace {

double share_of(uint64_t part, uint64_t whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole)
                   : std::numeric_limits<double>::quiet_NaN();
}

class Tester final : public RecordWorker {
 public:
  Tester(const FastTextClassifier& classifier, const FastTextTestOptions& options,
         FastTextTest& test)
      : classifier_(classifier), options_(options), test_(test) {}

  void process(std::span<const Record> batch) override {
    for (const Record& line : batch) {
      for_each_example(tokenizer_.split(line.text), line.text.ends_with('\n'),
                       [&](auto tokens, bool ends_line) { judge(tokens, ends_line); });
    }
  }

  void deliver() override {
    test_.examples += examples_;
    for (const uint32_t label : gold_) ++test_.labels[label].gold;
    for (const FastTextTest::Outcome& outcome : outcomes_) {
      if (options_.keeps_outcomes) test_.outcomes.push_back(outcome);
      if (!outcome.probability) continue;
      ++test_.labels[outcome.label].predicted;
      test_.labels[outcome.label].hits += outcome.is_gold ? 1 : 0;
    }
    examples_ = 0;
    gold_.clear();
    outcomes_.clear();
  }

 private:
  void judge(std::span<const std::string_view> tokens, bool ends_line) {
    given_.clear();
    for (const std::string_view token : tokens) given_.push_back(classifier_.find_label(token));
    std::erase(given_, Vocabulary::kAbsent);
    if (given_.empty() || !classifier_.encode(tokens, ends_line)) return;
    classifier_.rank(options_.k, options_.threshold, best_);
    ++examples_;
    gold_.insert(gold_.end(), given_.begin(), given_.end());
    std::sort(given_.begin(), given_.end());
    found_.assign(given_.size(), false);
    for (const auto [label, probability] : best_) {
      const auto [first, last] = std::equal_range(given_.begin(), given_.end(), label);
      std::fill_n(found_.begin() + (first - given_.begin()), last - first, true);
      outcomes_.push_back({label, probability, first != last});
    }
    for (size_t i = 0; i < given_.size(); ++i) {
      if (!found_[i]) outcomes_.push_back({given_[i], std::nullopt, true});
    }
  }

  FastTextClassifier classifier_;
  const FastTextTestOptions& options_;
  FastTextTest& test_;
  Tokenizer tokenizer_{TokenizerKind::ascii};

  // Of one example.
  std::vector<uint32_t> given_;
  std::vector<bool> found_;
  std::vector<Prediction> best_;

  // Of one batch.
  uint64_t examples_ = 0;
  std::vector<uint32_t> gold_;
  std::vector<FastTextTest::Outcome> outcomes_;
};

}  // namespace

double FastTextTest::Tally::precision() const { return share_of(hits, predicted); }
double FastTextTest::Tally::recall() const { return share_of(hits, gold); }
double FastTextTest::Tally::f1() const { return share_of(2 * hits, predicted + gold); }

FastTextTest::Tally FastTextTest::total() const {
  Tally all;
  for (const Tally& tally : labels)
    all = {all.gold + tally.gold, all.predicted + tally.predicted, all.hits + tally.hits};
  return all;
}

FastTextTest test_fasttext(const TrainedModel& model, const std::string& path,
                           const FastTextTestOptions& options, const Context& context) {
  const FastTextClassifier classifier(model);
  FastTextTest test{.labels = std::vector<FastTextTest::Tally>(model.labels().size())};
  process_records(
      from_raw_lines(path), Reading::queries,
      [&] { return std::make_unique<Tester>(classifier, options, test); }, context);
  return test;
}

}  // namespace wordkiln
