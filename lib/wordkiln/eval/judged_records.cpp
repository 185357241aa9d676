#include "wordkiln/eval/judged_records.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/kernels/row_index.h"

namespace wordkiln {
namespace {

constexpr size_t kMostLabelsToRankAll = 1024;
constexpr size_t kRankedOfMany = 100;
constexpr size_t kBatchPredictions = 1 << 16;
// A float cannot tell 1 - p from 0 much below this, and a label beyond the ranking is taken to have
// it.
constexpr double kLeastProbability = 1e-7;

double surprise(double probability) { return -std::log(std::max(probability, kLeastProbability)); }

// Labels with their shares, in ascending order.
using Shares = std::vector<std::pair<uint32_t, double>>;

// The cross-entropy against the shares, brought to a sum of 1, if labels are exclusive; or else the
// sum of those of all labels.
double log_loss_of(std::span<const Prediction> ranking, const Shares& shares, bool exclusive) {
  double total = 0;
  for (const auto& [id, share] : shares) total += share;
  double loss = 0;
  double unranked = total;
  for (const auto [id, probability] : ranking) {
    const auto found = std::lower_bound(shares.begin(), shares.end(), std::pair(id, 0.0));
    const double share = found != shares.end() && found->first == id ? found->second : 0;
    if (share > 0) loss += share * surprise(probability);
    if (share < 1 && !exclusive) loss += (1 - share) * surprise(1.0 - probability);
    unranked -= share;
  }
  loss += unranked * surprise(0);
  return exclusive ? loss / total : loss;
}

class Judge final : public RecordWorker {
 public:
  Judge(std::unique_ptr<Predictor> predictor, size_t k, bool exclusive,
        const std::function<void(const JudgedRecord&)>& take)
      : predictor_(std::move(predictor)), k_(k), exclusive_(exclusive), take_(take) {}

  void process(std::span<const Record> batch) override {
    judged_.resize(batch.size());
    for (size_t i = 0; i < batch.size(); ++i) judge(batch[i], judged_[i]);
  }

  void deliver() override { std::for_each(judged_.begin(), judged_.end(), std::cref(take_)); }

 private:
  void judge(const Record& record, JudgedRecord& judged) {
    judged.record = &record;
    judged.truths.clear();
    names_.assign(record.labels.begin(), record.labels.end());
    sort_unique(names_);
    for (const std::string_view name : names_) {
      const uint32_t id = predictor_->classes().find(name);
      if (id != Vocabulary::kAbsent) judged.truths.push_back(id);
    }
    std::sort(judged.truths.begin(), judged.truths.end());
    judged.unknown_truths = names_.size() - judged.truths.size();
    ranking_.clear();
    if (!names_.empty() || !record.shares.empty()) predictor_->predict(record, k_, 0, ranking_);
    judged.ranking.clear();
    if (!names_.empty()) judged.ranking = ranking_;
    list_shares(judged);
    judged.log_loss = std::nullopt;
    if (!shares_.empty()) judged.log_loss = log_loss_of(ranking_, shares_, exclusive_);
  }

  void list_shares(const JudgedRecord& judged) {
    shares_.clear();
    if (judged.record->shares.empty()) {
      for (const uint32_t id : judged.truths) shares_.emplace_back(id, 1);
    }
    for (const auto& [name, share] : judged.record->shares) {
      const uint32_t id = predictor_->classes().find(name);
      if (id != Vocabulary::kAbsent) shares_.emplace_back(id, share);
    }
    std::sort(shares_.begin(), shares_.end());
  }

  std::unique_ptr<Predictor> predictor_;
  size_t k_;
  bool exclusive_;
  const std::function<void(const JudgedRecord&)>& take_;
  std::vector<std::string_view> names_;
  Shares shares_;
  std::vector<Prediction> ranking_;  // grows to hold every label, which a batch's rankings must not
  std::vector<JudgedRecord> judged_;
};

}  // namespace

bool JudgedRecord::is_true(uint32_t label) const {
  return std::binary_search(truths.begin(), truths.end(), label);
}

void judge_records(const Model& model, const Predictor& predictor, RecordStream& records, size_t k,
                   size_t threads, const std::function<void(const JudgedRecord&)>& take) {
  const size_t labels = predictor.classes().size();
  const size_t ranked =
      labels <= kMostLabelsToRankAll ? labels : std::min(std::max(k, kRankedOfMany), labels);
  const bool exclusive = has_exclusive_labels(model);
  process_records(
      records, threads,
      [&] { return std::make_unique<Judge>(predictor.clone(), ranked, exclusive, take); },
      std::clamp<size_t>(kBatchPredictions / (ranked + 1), 1, 256));
}

}  // namespace wordkiln
