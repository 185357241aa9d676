#include "wordkiln/eval/classification_tally.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/row_index.h"

namespace wordkiln {
namespace {

constexpr size_t kDefaultDepth = 5;
// `at_precision` looks no lower among independent labels, which keeps its list short.
constexpr float kLeastGuess = 0.01;

Fraction share(double part, uint64_t whole) {
  return {whole == 0 ? 0 : part / static_cast<double>(whole)};
}
Fraction f1(uint64_t right, uint64_t given, uint64_t truths) {
  return share(2.0 * right, given + truths);
}

}  // namespace

ClassificationTally::ClassificationTally(const Model& model, const EvalOptions& options)
    : labels_(model.labels), options_(options), cuts_{{1}}, counts_(model.labels.size()) {
  const bool exclusive = has_exclusive_labels(model);
  answer_size_ = options.k.value_or(exclusive ? 1 : labels_.size());
  answer_threshold_ =
      static_cast<float>(options.threshold.value_or(exclusive || options.k ? 0 : 0.5));
  const size_t k = options.k.value_or(labels_.size() > kDefaultDepth ? kDefaultDepth : 1);
  if (k > 1) cuts_.push_back({k});
}

void ClassificationTally::add(const JudgedRecord& judged) {
  with_known_label_ += judged.log_loss ? 1 : 0;
  log_loss_ += judged.log_loss.value_or(0);
  if (judged.truth_count() == 0) {
    unlabelled_ += judged.record->shares.empty() ? 1 : 0;
    return;
  }
  ++records_;
  truths_ += judged.truth_count();
  for (const uint32_t label : judged.truths) ++counts_[label].truths;
  if (judged.unknown_truths > 0) {
    ++with_unknown_label_;
    std::vector<std::string> names = judged.record->labels;
    sort_unique(names);
    for (const std::string& name : names) {
      if (labels_.find(name) == Vocabulary::kAbsent) unknown_labels_.add(name);
    }
  }
  for (Cut& cut : cuts_) add_to_cut(judged, cut);
  add_answer(judged);

  if (judged.ranking.empty()) return;
  const auto [best, confidence] = judged.ranking.front();
  Bin& bin = bins_[std::min(static_cast<size_t>(confidence * kBins), kBins - 1)];
  ++bin.records;
  bin.right += judged.is_true(best) ? 1 : 0;
  bin.confidence += confidence;
}

void ClassificationTally::add_to_cut(const JudgedRecord& judged, Cut& cut) const {
  const auto discount = [](size_t rank) { return 1 / std::log2(static_cast<double>(rank) + 2); };
  const auto threshold = static_cast<float>(options_.threshold.value_or(0));
  double gain = 0;
  for (size_t rank = 0; rank < std::min(cut.k, judged.ranking.size()); ++rank) {
    if (judged.ranking[rank].probability < threshold) break;
    ++cut.given;
    if (!judged.is_true(judged.ranking[rank].id)) continue;
    ++cut.right;
    gain += discount(rank);
  }
  double ideal = 0;
  for (size_t rank = 0; rank < std::min(cut.k, judged.truth_count()); ++rank)
    ideal += discount(rank);
  cut.ndcg += gain / ideal;
}

void ClassificationTally::add_answer(const JudgedRecord& judged) {
  for (size_t rank = 0; rank < std::min(answer_size_, judged.ranking.size()); ++rank) {
    const auto [label, probability] = judged.ranking[rank];
    if (probability < answer_threshold_ && !options_.at_precision) break;
    const bool right = judged.is_true(label);
    if (options_.at_precision && (rank == 0 || probability >= kLeastGuess)) {
      guesses_.push_back({probability, right, rank == 0});
    }
    if (probability < answer_threshold_) continue;
    ++counts_[label].given;
    counts_[label].right += right ? 1 : 0;
  }
}

Evaluation ClassificationTally::evaluation() const {
  Evaluation result;
  std::vector<Metric>& metrics = result.metrics;
  for (const Cut& cut : cuts_) {
    metrics.push_back({fmt::format("precision_at_{}", cut.k), share(cut.right, cut.given)});
    metrics.push_back({fmt::format("recall_at_{}", cut.k), share(cut.right, truths_)});
    metrics.push_back({fmt::format("ndcg_at_{}", cut.k), share(cut.ndcg, records_)});
  }
  add_f1(metrics);
  metrics.push_back(
      {"log_loss", with_known_label_ == 0 ? NAN : share(log_loss_, with_known_label_).value});
  double gaps = 0;
  for (const Bin& bin : bins_) gaps += std::abs(bin.confidence - static_cast<double>(bin.right));
  metrics.push_back({"calibration_error", share(gaps, records_).value});
  if (options_.at_precision) add_threshold(metrics);
  metrics.push_back({"records", records_});
  metrics.push_back({"unlabelled", unlabelled_});
  metrics.push_back({"with_unknown_label", with_unknown_label_});
  if (options_.per_label) result.breakdowns.push_back(per_label());
  return result;
}

// The macro mean is over the labels that are true or given at least once.
void ClassificationTally::add_f1(std::vector<Metric>& metrics) const {
  Counts all;
  double sum = 0;
  uint64_t labels = unknown_labels_.size();
  for (const auto [truths, given, right] : counts_) {
    all.given += given;
    all.right += right;
    sum += f1(right, given, truths).value;
    labels += truths + given > 0 ? 1 : 0;
  }
  metrics.push_back({"micro_f1", f1(all.right, all.given, truths_)});
  metrics.push_back({"macro_f1", share(sum, labels)});
}

// The lowest threshold at which the answers reach the precision.
void ClassificationTally::add_threshold(std::vector<Metric>& metrics) const {
  std::vector<Guess> guesses = guesses_;
  std::sort(guesses.begin(), guesses.end(),
            [](Guess a, Guess b) { return a.probability > b.probability; });
  struct {
    double threshold = NAN;
    uint64_t given = 0;
    uint64_t right = 0;
    uint64_t answered = 0;
  } now, best;
  for (const Guess& guess : guesses) {
    now = {guess.probability, now.given + 1, now.right + (guess.right ? 1 : 0),
           now.answered + (guess.first ? 1 : 0)};
    const bool is_tied =
        now.given < guesses.size() && guesses[now.given].probability == guess.probability;
    if (!is_tied && share(now.right, now.given).value >= *options_.at_precision) best = now;
  }
  metrics.push_back({"threshold", best.threshold});
  metrics.push_back(
      {"precision_at_threshold", best.given == 0 ? Fraction{NAN} : share(best.right, best.given)});
  metrics.push_back({"recall_at_threshold", share(best.right, truths_)});
  metrics.push_back({"coverage_at_threshold", share(best.answered, records_)});
}

Breakdown ClassificationTally::per_label() const {
  Breakdown table{"labels", {"label", "precision", "recall", "f1", "support", "predicted"}};
  const auto add_row = [&](std::string_view name, Counts counts) {
    const auto [truths, given, right] = counts;
    if (truths + given == 0) return;
    table.rows.push_back({std::string(name), share(right, given), share(right, truths),
                          f1(right, given, truths), truths, given});
  };
  for (size_t id = 0; id < labels_.size(); ++id) add_row(labels_[id], counts_[id]);
  for (size_t id = 0; id < unknown_labels_.size(); ++id)
    add_row(unknown_labels_[id], {unknown_labels_.counts()[id]});
  return table;
}

}  // namespace wordkiln
