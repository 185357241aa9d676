#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/features.h"
#include "wordkiln/text/key_table.h"
#include "wordkiln/text/labelled_text.h"

namespace wordkiln {

// How many records have each feature, in bounded memory: when the table is full, the rarest
// features are forgotten.
class FeatureCounts {
 public:
  // `max_features` may be kAuto.
  FeatureCounts(const LabelledText& text, Ngrams ngrams, size_t max_features,
                const Context& context);

  // How many features are in `min_count` records or more.
  size_t count_from(uint64_t min_count) const;

  // The `most` commonest features that are in `min_count` records or more, and all of `kept`,
  // whose scales stay as they are unless it has none. A `min_count` of kAuto keeps every word, and
  // n-grams that occur once only while there are few features.
  FeatureList select(uint64_t min_count, size_t most, const FeatureList& kept) const;

 private:
  struct Count {
    uint32_t records = 0;
    float largest = 0;  // of a given feature's values
  };
  using Entry = KeyTable<Count>::Entry;

  void count_records(const LabelledText& text, size_t word_ngrams, const Context& context);
  void spell_words(const LabelledText& text, LengthRange char_ngrams, const Context& context);
  void evict_rare_features();
  std::vector<Entry> commonest(uint64_t min_count, size_t most) const;
  float scale_of(Count count) const;

  size_t capacity_;
  uint64_t records_ = 0;
  KeyTable<Count> table_;
  std::vector<Entry> entries_;  // once counting is over: commonest first
  Vocabulary words_;            // the names of the words among them
};

}  // namespace wordkiln
