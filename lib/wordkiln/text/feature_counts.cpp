#include "wordkiln/text/feature_counts.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wordkiln/kernels/row_index.h"

namespace wordkiln {
namespace {

// Just under the count at which the table would grow from 128 MB to twice that.
constexpr size_t kDefaultCapacity = 4'000'000;
constexpr size_t kLeastCapacity = 1'000'000;
constexpr size_t kFewFeatures = 1 << 16;
constexpr size_t kRecordsPerUpdate = 16'384;

uint32_t saturating_add(uint32_t count, uint64_t more, uint64_t limit) {
  return std::min({count + more, limit, uint64_t{UINT32_MAX}});
}

}  // namespace

FeatureCounts::FeatureCounts(const LabelledText& text, Ngrams ngrams, size_t max_features,
                             const Context& context)
    : capacity_(max_features == kAuto ? kDefaultCapacity
                                      : std::max(2 * max_features, kLeastCapacity)) {
  count_records(text, ngrams.words, context);
  spell_words(text, ngrams.characters, context);
  entries_ = std::move(table_).entries();
  std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) {
    return std::pair(b.value.records, a.key) < std::pair(a.value.records, b.key);
  });
}

void FeatureCounts::count_records(const LabelledText& text, size_t word_ngrams,
                                  const Context& context) {
  TokenizedRecord record;
  std::vector<FeatureKey> words;
  std::vector<FeatureKey> keys;
  for (size_t index = 0; index < text.size(); ++index) {
    if (index % kRecordsPerUpdate == 0) {
      context.update(
          {"counting features", static_cast<double>(index) / text.size(), index, "records"});
    }
    context.check_stop();
    if (!text.load(index, record)) continue;
    ++records_;
    words.clear();
    for (const std::string_view token : record.tokens) words.push_back(word_key(token));
    keys = words;
    for_each_word_ngram(words, word_ngrams,
                        [&](FeatureKey key, size_t, size_t) { keys.push_back(key); });
    for (const auto [id, value] : record.given) {
      if (value == 0) continue;
      float& largest = table_[keys.emplace_back(given_key(id))].largest;
      largest = std::max(largest, std::abs(value));
    }
    for (const FeatureKey key : keys) table_.prefetch(key);
    sort_unique(keys);
    for (const FeatureKey key : keys) {
      uint32_t& count = table_[key].records;
      count = saturating_add(count, 1, records_);
    }
    evict_rare_features();
  }
}

// A character n-gram's count is taken as the sum of those of its words. That is a little high when
// a record has two of them, and spares a pass over ten times as many features as there are words.
void FeatureCounts::spell_words(const LabelledText& text, LengthRange char_ngrams,
                                const Context& context) {
  TokenizedRecord record;
  for (size_t index = 0; index < text.size(); ++index) {
    context.check_stop();
    if (!text.load(index, record)) continue;
    for (const std::string_view token : record.tokens) {
      if (words_.find(token) != Vocabulary::kAbsent) continue;
      if (const Count* count = table_.find(word_key(token))) words_.add(token, count->records);
    }
  }
  for (size_t id = 0; id < words_.size(); ++id) {
    context.check_stop();
    for_each_char_ngram(words_[id], char_ngrams, [&](FeatureKey key) {
      uint32_t& count = table_[key].records;
      count = saturating_add(count, words_.counts()[id], records_);
    });
    evict_rare_features();
  }
}

void FeatureCounts::evict_rare_features() {
  if (table_.size() < capacity_) return;
  for (uint32_t rare = 1; table_.size() > capacity_ / 4 * 3; rare += 1 + rare / 2) {
    table_.erase_if([=](Count count) { return count.records <= rare; });
  }
}

size_t FeatureCounts::count_from(uint64_t min_count) const {
  return std::partition_point(
             entries_.begin(), entries_.end(),
             [=](const Entry& entry) { return entry.value.records >= min_count; }) -
         entries_.begin();
}

std::vector<FeatureCounts::Entry> FeatureCounts::commonest(uint64_t min_count, size_t most) const {
  const bool drops_single_ngrams = min_count == kAuto && entries_.size() > kFewFeatures;
  std::vector<Entry> chosen;
  for (const Entry& entry : std::span(entries_).first(count_from(min_count))) {
    if (chosen.size() == most) break;
    const FeatureKind kind = kind_of(entry.key);
    const bool is_ngram = kind == FeatureKind::word_ngram || kind == FeatureKind::char_ngram;
    if (!(drops_single_ngrams && is_ngram && entry.value.records == 1)) chosen.push_back(entry);
  }
  return chosen;
}

// Given features come in any unit, so their largest value is brought to 1.
float FeatureCounts::scale_of(Count count) const {
  const double idf = 1 + std::log(static_cast<double>(records_ + 1) / (count.records + 1.0));
  return static_cast<float>(std::min<double>(count.largest > 0 ? idf / count.largest : idf,
                                             std::numeric_limits<float>::max()));
}

FeatureList FeatureCounts::select(uint64_t min_count, size_t most, const FeatureList& kept) const {
  struct Choice {
    uint32_t records = 0;
    float scale = 0;
    std::string_view word;
  };
  KeyTable<Choice> choices;
  std::vector<FeatureKey> order;
  const float unknown_scale = scale_of({.records = 1});
  for (const auto& [key, count] : commonest(min_count, most)) {
    choices[order.emplace_back(key)] = {count.records, scale_of(count)};
  }
  for (size_t id = 0; id < words_.size(); ++id) {
    const FeatureKey key = word_key(words_[id]);
    if (choices.find(key) != nullptr) choices[key].word = words_[id];
  }
  for (size_t id = 0; id < kept.size(); ++id) {
    const bool is_word = id < kept.words.size();
    const FeatureKey key = is_word ? word_key(kept.words[id]) : kept.keys[id - kept.words.size()];
    if (choices.find(key) == nullptr) choices[order.emplace_back(key)].scale = unknown_scale;
    if (is_word) choices[key].word = kept.words[id];
    if (!kept.scales.empty()) choices[key].scale = kept.scales[id];
  }

  std::stable_sort(order.begin(), order.end(),
                   [](FeatureKey a, FeatureKey b) { return kind_of(a) < kind_of(b); });
  FeatureList list;
  for (const FeatureKey key : order) {
    const Choice& choice = *choices.find(key);
    if (kind_of(key) == FeatureKind::word) {
      list.words.add(choice.word, choice.records);
    } else {
      list.keys.push_back(key);
    }
    list.scales.push_back(choice.scale);
  }
  list.scales.push_back(kept.scales.empty() ? unknown_scale : kept.scales.back());
  return list;
}

}  // namespace wordkiln
