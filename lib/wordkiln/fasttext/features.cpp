#include "wordkiln/fasttext/features.h"

#include <algorithm>

#include "wordkiln/io/record_reader.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {
namespace {

constexpr uint64_t kNgramMultiplier = 116049371;
// Each thread of each process has its own recent tokens, so they are kept to about 7 MB.
constexpr size_t kMostRecentTokens = size_t{1} << 16;
constexpr size_t kMostRecentRows = size_t{1} << 20;
// Longer tokens seldom come again.
constexpr size_t kLongestRecentToken = 64;
constexpr FeatureKey kEndOfLineKey = word_key(kEndOfLine);

uint64_t sign_extended(uint32_t hash) { return static_cast<int64_t>(static_cast<int32_t>(hash)); }

}  // namespace

std::string_view label_prefix(const Model& model) {
  const auto entry = model.metadata.find(kLabelPrefixKey);
  return entry == model.metadata.end() ? kLabelPrefix : std::string_view(entry->second);
}

FastTextFeatures::FastTextFeatures(const Model& model, const SubwordIndex& index)
    : model_(model), index_(index), prefix_(label_prefix(model)) {}

const RowBag& FastTextFeatures::rows_of(std::span<const std::string_view> tokens, bool ends_line) {
  bag_.clear();
  hashes_.clear();
  keys_.clear();
  for (const std::string_view token : tokens) {
    const FeatureKey key = word_key(token.substr(0, kLongestRecentToken));
    if (key == kEndOfLineKey) break;
    recent_.prefetch(keys_.emplace_back(key));
  }
  for (size_t i = 0; i < keys_.size(); ++i) add_token(tokens[i], keys_[i]);
  if (ends_line || keys_.size() < tokens.size()) add_token(kEndOfLine, kEndOfLineKey);
  if (index_.buckets() > 0) add_word_ngrams();
  return bag_;
}

uint32_t FastTextFeatures::find_label(std::string_view token) const {
  if (!token.starts_with(prefix_)) return Vocabulary::kAbsent;
  return model_.labels.find(token.substr(prefix_.size()));
}

void FastTextFeatures::add_token(std::string_view token, FeatureKey key) {
  if (token.size() > kLongestRecentToken) {
    if (spell(token, bag_)) hashes_.push_back(fasttext_hash(token));
    return;
  }
  const RecentToken* found = recent_.find(key);
  const RecentToken& recent = found != nullptr ? *found : remember(token, key);
  if (!recent.is_word) return;
  // Most tokens have too few rows to pay for a call of memmove.
  for (const uint32_t row : std::span(recent_rows_.rows).subspan(recent.first_row, recent.rows))
    bag_.rows.push_back(row);
  bag_.zeros += recent.zeros;
  hashes_.push_back(recent.hash);
}

bool FastTextFeatures::spell(std::string_view token, RowBag& bag) const {
  const uint32_t id = model_.words.find(token);
  if (id == Vocabulary::kAbsent &&
      (token.starts_with(kLabelPrefix) || find_label(token) != Vocabulary::kAbsent)) {
    return false;
  }
  index_.add_word(id, token, bag);
  return true;
}

const FastTextFeatures::RecentToken& FastTextFeatures::remember(std::string_view token,
                                                                FeatureKey key) {
  if (recent_.size() == kMostRecentTokens || recent_rows_.rows.size() > kMostRecentRows) {
    recent_.erase_if([](const RecentToken&) { return true; });
    recent_rows_.clear();
  }
  const size_t first_row = recent_rows_.rows.size();
  recent_rows_.zeros = 0;
  const bool is_word = spell(token, recent_rows_);
  return recent_[key] = {fasttext_hash(token), static_cast<uint32_t>(first_row),
                         static_cast<uint32_t>(recent_rows_.rows.size() - first_row),
                         static_cast<uint16_t>(recent_rows_.zeros), is_word};
}

void FastTextFeatures::add_word_ngrams() {
  const size_t first_row = bag_.rows.size();
  for (size_t first = 0; first < hashes_.size(); ++first) {
    const size_t end = std::min(hashes_.size(), first + model_.options.word_ngrams);
    uint64_t hash = sign_extended(hashes_[first]);
    for (size_t next = first + 1; next < end; ++next) {
      hash = hash * kNgramMultiplier + sign_extended(hashes_[next]);
      bag_.rows.push_back(hash % index_.buckets());
    }
  }
  index_.resolve(first_row, bag_);
}

}  // namespace wordkiln
