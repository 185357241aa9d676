#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "wordkiln/eval/judged_records.h"
#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Sums up judged records. A record's *answer* is what F1 and the figures for each label count: its
// best `k` labels that reach `threshold`. With neither set, that is the best label if labels are
// exclusive, and all that reach 0.5 if they are not.
class ClassificationTally {
 public:
  struct Bin {
    uint64_t records = 0;
    uint64_t right = 0;
    double confidence = 0;  // the sum of their best labels' probabilities
  };
  static constexpr size_t kBins = 15;

  // Obeys k, threshold, per_label and at_precision. The model must outlive this.
  ClassificationTally(const Model& model, const EvalOptions& options);

  // How many labels a ranking needs.
  size_t depth() const { return cuts_.back().k; }
  void add(const JudgedRecord& judged);

  uint64_t records() const { return records_; }
  uint64_t unlabelled() const { return unlabelled_; }
  uint64_t with_unknown_label() const { return with_unknown_label_; }
  // Equal ranges of the best label's probability.
  const std::array<Bin, kBins>& bins() const { return bins_; }
  Evaluation evaluation() const;

 private:
  struct Cut {
    size_t k;
    uint64_t given = 0;
    uint64_t right = 0;
    double ndcg = 0;
  };
  struct Counts {
    uint64_t truths = 0;
    uint64_t given = 0;
    uint64_t right = 0;
  };
  struct Guess {
    float probability;
    bool right;
    bool first;  // of its record
  };

  void add_to_cut(const JudgedRecord& judged, Cut& cut) const;
  void add_answer(const JudgedRecord& judged);
  void add_f1(std::vector<Metric>& metrics) const;
  void add_threshold(std::vector<Metric>& metrics) const;
  Breakdown per_label() const;

  const Vocabulary& labels_;
  EvalOptions options_;
  size_t answer_size_;
  float answer_threshold_;
  std::vector<Cut> cuts_;
  std::vector<Counts> counts_;  // for each label
  Vocabulary unknown_labels_;
  std::array<Bin, kBins> bins_{};
  std::vector<Guess> guesses_;  // only for `at_precision`
  uint64_t records_ = 0;
  uint64_t unlabelled_ = 0;
  uint64_t with_unknown_label_ = 0;
  uint64_t with_known_label_ = 0;
  uint64_t truths_ = 0;
  double log_loss_ = 0;
};

}  // namespace wordkiln
