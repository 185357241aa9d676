#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/model/subword_index.h"
#include "wordkiln/text/feature_keys.h"
#include "wordkiln/text/key_table.h"

namespace wordkiln {

// The token that fastText reads at the end of a line.
inline constexpr std::string_view kEndOfLine = "</s>";

// Whether it is a classifier with fastText's features, and so predicts as fastText does.
inline bool is_fasttext_classifier(const Options& options) {
  return options.model == "classifier" && options.compatible == Compatibility::fasttext;
}

std::string_view label_prefix(const Model& model);

// Finds the input rows of a text as a fastText classifier does, in the same order. It keeps scratch
// space, so each thread needs its own. The model and the index must outlive it.
class FastTextFeatures {
 public:
  FastTextFeatures(const Model& model, const SubwordIndex& index);

  // The rows of the tokens up to the first kEndOfLine, which is added unless `ends_line` is false.
  // They last until the next call.
  const RowBag& rows_of(std::span<const std::string_view> tokens, bool ends_line = true);

  // The label that a token names, or Vocabulary::kAbsent.
  uint32_t find_label(std::string_view token) const;

 private:
  struct RecentToken {
    uint32_t hash;
    uint32_t first_row;  // in `recent_rows_`
    uint32_t rows;
    uint16_t zeros;
    bool is_word;
  };

  void add_token(std::string_view token, FeatureKey key);
  // False for a label, which has no rows.
  bool spell(std::string_view token, RowBag& bag) const;
  const RecentToken& remember(std::string_view token, FeatureKey key);
  void add_word_ngrams();

  const Model& model_;
  const SubwordIndex& index_;
  std::string_view prefix_;
  RowBag bag_;
  std::vector<uint32_t> hashes_;

  // Recent tokens, in the vocabulary or not, so that each is cut into n-grams only once. Knowing
  // them by a 62-bit key alone makes a lookup one cache miss, which can be prefetched.
  KeyTable<RecentToken> recent_;
  RowBag recent_rows_;
  std::vector<FeatureKey> keys_;
};

}  // namespace wordkiln
