#include "wordkiln/model/fasttext_features.h"

#include <algorithm>

#include "wordkiln/io/record_reader.h"
#include "wordkiln/text/subwords.h"

namespace wordkiln {
namespace {

constexpr uint64_t kNgramMultiplier = 116049371;
// A recent token costs its rows and its bytes.
constexpr size_t kMostRecentTokens = size_t{1} << 17;
constexpr size_t kLongestRecentToken = 64;

uint64_t sign_extended(uint32_t hash) { return static_cast<int64_t>(static_cast<int32_t>(hash)); }

}  // namespace

std::string_view label_prefix(const Model& model) {
  const auto fact = model.facts.find(kLabelPrefixFact);
  return fact == model.facts.end() ? kLabelPrefix : std::string_view(fact->second);
}

FastTextFeatures::FastTextFeatures(const Model& model, const SubwordIndex& index)
    : model_(model), index_(index), prefix_(label_prefix(model)) {}

const RowBag& FastTextFeatures::rows_of(std::span<const std::string_view> tokens, bool ends_line) {
  bag_.clear();
  hashes_.clear();
  const auto end = std::find(tokens.begin(), tokens.end(), kEndOfLine);
  for (auto token = tokens.begin(); token != end; ++token) add_token(*token);
  if (ends_line || end != tokens.end()) add_token(kEndOfLine);
  if (index_.buckets() > 0) add_word_ngrams();
  return bag_;
}

uint32_t FastTextFeatures::find_label(std::string_view token) const {
  if (!token.starts_with(prefix_)) return Vocabulary::kAbsent;
  return model_.labels.find(token.substr(prefix_.size()));
}

void FastTextFeatures::add_token(std::string_view token) {
  if (model_.options.char_ngrams.max == 0 || token.size() > kLongestRecentToken) {
    if (spell(token, bag_) && model_.options.word_ngrams > 1)
      hashes_.push_back(fasttext_hash(token));
    return;
  }
  uint32_t id = recent_.find(token);
  if (id == Vocabulary::kAbsent) id = remember(token);
  const auto rows = rows_of_recent_[id];
  if (!about_recent_[id].is_word) return;
  bag_.rows.insert(bag_.rows.end(), rows.begin(), rows.end());
  bag_.zeros += about_recent_[id].zeros;
  hashes_.push_back(about_recent_[id].hash);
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

uint32_t FastTextFeatures::remember(std::string_view token) {
  if (recent_.size() == kMostRecentTokens) {
    recent_ = {};
    about_recent_.clear();
    rows_of_recent_.clear();
  }
  spelling_.clear();
  const bool is_word = spell(token, spelling_);
  about_recent_.push_back({fasttext_hash(token), static_cast<uint32_t>(spelling_.zeros), is_word});
  rows_of_recent_.ids.insert(rows_of_recent_.ids.end(), spelling_.rows.begin(),
                             spelling_.rows.end());
  rows_of_recent_.end_group();
  return recent_.add(token);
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
