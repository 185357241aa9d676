#include "wordkiln/report/mistakes.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "wordkiln/eval/classification.h"
#include "wordkiln/eval/excerpt.h"
#include "wordkiln/kernels/row_index.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {
namespace {

constexpr size_t kMostRows = 200;

Fraction ratio(double part, uint64_t whole) { return {part / static_cast<double>(whole)}; }

// Precision and recall at each hundredth of probability.
class Thresholds {
 public:
  explicit Thresholds(bool exclusive) : exclusive_(exclusive) {}

  void add(const JudgedRecord& judged) {
    truths_ += judged.truth_count();
    for (const auto [label, probability] : judged.ranking) {
      Counts& step = steps_[std::min(static_cast<size_t>(probability * kSteps), kSteps - 1)];
      ++step.given;
      step.right += judged.is_true(label) ? 1 : 0;
      if (exclusive_) break;
    }
  }

  Breakdown table() const {
    Breakdown table{"thresholds", {"threshold", "precision", "recall"}};
    Counts above;
    for (size_t step = kSteps; step-- > 0;) {
      above.given += steps_[step].given;
      above.right += steps_[step].right;
      if (above.given == 0) continue;
      table.rows.push_back({static_cast<double>(step) / kSteps, ratio(above.right, above.given),
                            ratio(above.right, truths_)});
    }
    std::reverse(table.rows.begin(), table.rows.end());
    return table;
  }

 private:
  static constexpr size_t kSteps = 100;
  struct Counts {
    uint64_t given = 0;
    uint64_t right = 0;
  };

  bool exclusive_;
  std::array<Counts, kSteps> steps_{};
  uint64_t truths_ = 0;
};

// The records whose best label is wrong.
class Mistakes {
 public:
  explicit Mistakes(const Vocabulary& labels) : labels_(labels) {}

  void add(const JudgedRecord& judged) {
    if (judged.ranking.empty() || judged.is_true(judged.ranking[0].id)) return;
    const auto [label, probability] = judged.ranking[0];
    std::vector<std::string> truths = judged.record->labels;
    sort_unique(truths);
    for (const std::string& truth : truths) ++pairs_[{truths_.add(truth), label}];

    if (surest_.size() == kMostRows && probability <= surest_.rbegin()->first) return;
    surest_.emplace(probability, std::vector<Cell>{excerpt_of(*judged.record), joined(truths, ", "),
                                                   std::string(labels_[label]),
                                                   Fraction{probability}, judged.record->line});
    if (surest_.size() > kMostRows) surest_.erase(std::prev(surest_.end()));
  }

  Breakdown confusions() const {
    std::vector<std::pair<Pair, uint64_t>> pairs(pairs_.begin(), pairs_.end());
    std::stable_sort(pairs.begin(), pairs.end(),
                     [](const auto& a, const auto& b) { return a.second > b.second; });
    pairs.resize(std::min(pairs.size(), kMostRows));
    Breakdown table{"confusions", {"true label", "predicted", "records"}};
    for (const auto& [pair, count] : pairs) {
      table.rows.push_back(
          {std::string(truths_[pair.first]), std::string(labels_[pair.second]), count});
    }
    return table;
  }

  Breakdown most_confident() const {
    Breakdown table{"mistakes", {"text", "true label", "predicted", "probability", "line"}};
    for (const auto& entry : surest_) table.rows.push_back(entry.second);
    return table;
  }

 private:
  using Pair = std::pair<uint32_t, uint32_t>;  // in `truths_` and in `labels_`

  const Vocabulary& labels_;
  Vocabulary truths_;  // the model may lack some of them
  std::map<Pair, uint64_t> pairs_;
  std::multimap<float, std::vector<Cell>, std::greater<>> surest_;
};

Breakdown calibration_table(const ClassificationTally& tally) {
  Breakdown table{"calibration", {"probability", "accuracy", "records"}};
  for (const auto& bin : tally.bins()) {
    if (bin.records == 0) continue;
    table.rows.push_back(
        {ratio(bin.confidence, bin.records), ratio(bin.right, bin.records), bin.records});
  }
  return table;
}

}  // namespace

Evaluation study_mistakes(const Model& model, TestInput& input, EvalOptions options,
                          const Context& context) {
  options.per_label = true;

  ClassificationTally tally(model, options);
  Thresholds thresholds(has_exclusive_labels(model));
  Mistakes mistakes(model.labels);
  judge_records(model, *kind_of(model.options).predictor(model), *input.open(Reading::labelled),
                tally.depth(), context.thread_count(), [&](const JudgedRecord& judged) {
                  tally.add(judged);
                  thresholds.add(judged);
                  mistakes.add(judged);
                });
  if (tally.records() == 0) {
    throw Error(
        "{}: no record has a label; write labels as {}NAME, or name their column with "
        "$label_field",
        input.name(), kLabelPrefix);
  }
  warn_of_gaps(input.name(), tally, context);
  Evaluation evaluation = tally.evaluation();
  evaluation.file = input.path();
  evaluation.task = "classification";
  evaluation.breakdowns.insert(evaluation.breakdowns.end(),
                               {calibration_table(tally), thresholds.table(), mistakes.confusions(),
                                mistakes.most_confident()});
  return evaluation;
}

}  // namespace wordkiln
