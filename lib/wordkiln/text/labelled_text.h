#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/data/source.h"
#include "wordkiln/data/vocabulary.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/spilled_lists.h"

namespace wordkiln {

struct TokenizedRecord {
  float weight = 1;
  std::vector<uint32_t> labels;  // ascending and distinct
  std::vector<std::string_view> tokens;
  std::vector<SparseFeature> given;
  // Empty under Targets::labels. Else each label's share; or the score less `score_origin`, beside
  // the one label 0.
  std::vector<float> values;
  std::vector<uint32_t> pretrained_rows;
};

// Replaces `rows` with those of a pretrained table for a record, which has these tokens.
using FindRows = std::function<void(const Record&, std::span<const std::string_view> tokens,
                                    std::vector<uint32_t>& rows)>;

// What is learned from records.
enum class Targets { labels, shares, scores };

// A classifier's or a regressor's training records, read once and tokenised.
class LabelledText {
 public:
  // Labels are numbered by falling count. Those under `min_label_count` are
  // left out unless `kept_labels` has them, and so are records with no label or no weight. Throws
  // Error unless two labels remain, or for scores unless two differ.
  LabelledText(const RecordSource& input, TokenizerKind tokens_by, uint64_t min_label_count,
               const Vocabulary& kept_labels, const Context& context,
               Targets wanted = Targets::labels, const FindRows& find_rows = {});

  // Those that were wanted; but `labels` if no record has shares.
  Targets targets() const { return targets_; }
  // Whether each record's shares sum to 1.
  bool shares_are_exclusive() const { return exclusive_; }
  // Scores are kept as floats, so they are measured from one of them.
  double score_origin() const { return score_origin_; }

  const Vocabulary& labels() const { return labels_; }
  // Counts those that `load` passes over too.
  size_t size() const { return records_.size(); }
  uint64_t token_count() const { return token_count_; }
  // Of the records, whatever files they came in.
  uint64_t hash() const { return hash_; }

  // False if the record has none of `labels()`. The tokens last as long as this object.
  bool load(size_t index, TokenizedRecord& record) const;

 private:
  // These fill the labels and values of `tokenized`.
  void take_labels(Record& record, Vocabulary& seen, std::vector<double>& masses,
                   TokenizedRecord& tokenized);
  void take_score(const Record& record, TokenizedRecord& tokenized);
  void store(const TokenizedRecord& record);
  void number_labels(const Vocabulary& seen, const Vocabulary& kept, uint64_t min_count);

  SpilledLists records_;
  std::vector<uint32_t> packed_;
  std::vector<uint32_t> label_ids_;  // from the order of first sight to that of `labels_`
  Vocabulary labels_;
  Targets targets_ = Targets::labels;
  bool exclusive_ = true;
  double score_origin_ = 0;
  bool scores_vary_ = false;
  uint64_t token_count_ = 0;
  uint64_t hash_ = 0;
};

}  // namespace wordkiln
