#include "wordkiln/text/features.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr size_t kSpelledWords = 1 << 15;

// The length of each kind's part of a vector, relative to the others.
constexpr std::array<float, kFeatureKinds> kKindLengths = {1, 0.7, 1, 1};
constexpr size_t kGiven = static_cast<size_t>(FeatureKind::given);

// Keeps squares finite when a test value is far beyond those of training.
constexpr float kLargestValue = 1e12;

// 1 + ln count, and 0 for 0.
float damped(uint32_t count) {
  static constexpr float kSmall[] = {0,        1,        1.693147, 2.098612,
                                     2.386294, 2.609438, 2.791759, 2.945910};
  return count < std::size(kSmall) ? kSmall[count] : 1 + std::log(static_cast<float>(count));
}

// What each kind's values are multiplied by, given the sums of their squares.
Featurizer::PerKind factors_for(Featurizer::PerKind squares) {
  float whole = 0;
  for (size_t kind = 0; kind < kFeatureKinds; ++kind) {
    if (squares[kind] > 0) whole += kKindLengths[kind] * kKindLengths[kind];
  }
  // With few given features their size matters, not only their direction.
  squares[kGiven] += 1;
  Featurizer::PerKind factors{};
  for (size_t kind = 0; kind < kFeatureKinds; ++kind) {
    const float square = squares[kind] * whole;
    factors[kind] = square > 0 ? kKindLengths[kind] / std::sqrt(square) : 0;
  }
  return factors;
}

}  // namespace

FeatureList FeatureList::subset(std::span<const uint32_t> ids) const {
  FeatureList kept;
  for (const uint32_t id : ids) {
    if (id < words.size()) {
      kept.words.add(words[id], words.counts()[id]);
    } else {
      kept.keys.push_back(keys[id - words.size()]);
    }
    kept.scales.push_back(scales[id]);
  }
  kept.scales.push_back(scales.back());
  return kept;
}

FeatureSpace::FeatureSpace(const Vocabulary& words, std::span<const FeatureKey> keys,
                           std::span<const float> scales, Ngrams ngrams)
    : word_ngrams_(ngrams.words),
      char_ngrams_(ngrams.characters),
      ids_(words.size() + keys.size()),
      scales_(scales) {
  const size_t features = words.size() + keys.size();
  if (scales.size() != features + 1) {
    throw Error("the model's lists of features do not fit each other; the file is damaged");
  }
  kinds_.reserve(features + kFeatureKinds);
  for (size_t id = 0; id < features; ++id) {
    const FeatureKey key = id < words.size() ? word_key(words[id]) : keys[id - words.size()];
    ids_.add(key, id);
    kinds_.push_back(static_cast<uint8_t>(kind_of(key)));
  }
  for (size_t kind = 0; kind < kFeatureKinds; ++kind) kinds_.push_back(kind);

  for (size_t id = 0; char_ngrams_.max > 0 && id < std::min(words.size(), kSpelledWords); ++id) {
    for_each_char_ngram(words[id], char_ngrams_,
                        [&](FeatureKey key) { spellings_.ids.push_back(term_of(key)); });
    spellings_.end_group();
  }
  for (size_t place = 0; place < ngrams.pooled; ++place)
    pooled_ids_.push_back(find(pooled_key(place)));
}

Featurizer::Featurizer(const FeatureSpace& space, double pooled_weight)
    : space_(space),
      sparse_factor_(
          space.pooled_ids_.empty() ? 1 : static_cast<float>(1 / std::hypot(1, pooled_weight))),
      pooled_factor_(sparse_factor_ * static_cast<float>(pooled_weight)) {}

// The layout: how many terms the text has, those terms, and then a term and the bits of a value
// for each given feature. A space with a pooled vector ends on the bits of its values, if the
// record has one, and their number.
void Featurizer::encode(std::span<const std::string_view> tokens,
                        std::span<const SparseFeature> given, std::span<const float> pooled,
                        std::vector<uint32_t>& terms) {
  const size_t start = terms.size();
  terms.push_back(0);
  const auto add = [&](FeatureKey key) { terms.push_back(space_.term_of(key)); };

  keys_.clear();
  for (const std::string_view token : tokens) {
    space_.ids_.prefetch(keys_.emplace_back(word_key(token)));
  }
  for (size_t i = 0; i < tokens.size(); ++i) {
    add(keys_[i]);
    const bool spelled = terms.back() < space_.spellings_.size();
    if (!spelled) for_each_char_ngram(tokens[i], space_.char_ngrams_, add);
  }
  for_each_word_ngram(keys_, space_.word_ngrams_,
                      [&](FeatureKey key, size_t, size_t) { add(key); });
  terms[start] = terms.size() - start - 1;

  for (const auto [id, value] : given) {
    if (value == 0) continue;
    add(given_key(id));
    terms.push_back(std::bit_cast<uint32_t>(value));
  }

  if (space_.pooled_ids_.empty()) return;
  const size_t first = terms.size();
  terms.resize(first + pooled.size() + 1, pooled.size());
  std::copy_n(std::as_bytes(pooled).data(), pooled.size_bytes(),
              reinterpret_cast<std::byte*>(&terms[first]));
}

// Training does this at every visit, so the loops avoid branches that could not be predicted.
void Featurizer::weigh(std::span<const uint32_t> terms, IdGroups& vectors) {
  const size_t start = vectors.ids.size();
  std::span<const uint32_t> pooled;
  if (!space_.pooled_ids_.empty()) {
    pooled = terms.last(terms.back() + 1).first(terms.back());
    terms = terms.first(terms.size() - pooled.size() - 1);
  }
  PerKind squares{};
  add_counted(count_terms(terms.subspan(1, terms[0])), vectors, squares);
  add_given(terms.subspan(1 + terms[0]), vectors, squares);

  PerKind factors = factors_for(squares);
  for (float& factor : factors) factor *= sparse_factor_;
  for (size_t e = start; e < vectors.ids.size(); ++e) {
    vectors.values[e] *= factors[space_.kinds_[vectors.ids[e]]];
  }
  if (pooled_factor_ > 0) add_pooled(pooled, vectors);
  vectors.ids.push_back(space_.bias_id());
  vectors.values.push_back(kBiasValue);
  vectors.end_group();
}

std::span<const uint32_t> Featurizer::count_terms(std::span<const uint32_t> terms) {
  const IdGroups& spellings = space_.spellings_;
  counts_.resize(space_.kinds_.size());
  counted_.assign(terms.begin(), terms.end());
  for (const uint32_t term : terms) {
    if (term < spellings.size())
      counted_.insert(counted_.end(), spellings[term].begin(), spellings[term].end());
  }
  // In one loop, each store's address would wait for a count that may have missed the cache.
  constexpr uint32_t kRepeat = UINT32_MAX;
  for (uint32_t* counts = counts_.data(); uint32_t & term : counted_)
    term |= kRepeat * static_cast<uint32_t>(counts[term]++ != 0);
  size_t distinct = 0;
  for (const uint32_t term : counted_) {
    counted_[distinct] = term;
    distinct += term != kRepeat ? 1 : 0;
  }
  return {counted_.data(), distinct};
}

void Featurizer::add_counted(std::span<const uint32_t> terms, IdGroups& vectors, PerKind& squares) {
  const size_t features = space_.size();
  const float unknown = space_.scales_.back();
  for (size_t kind = 0; kind < kFeatureKinds; ++kind)
    squares[kind] =
        static_cast<float>(std::exchange(counts_[features + kind], 0)) * unknown * unknown;
  size_t end = vectors.ids.size();
  vectors.ids.resize(end + terms.size());
  vectors.values.resize(end + terms.size());
  for (const uint32_t term : terms) {
    const float scale = space_.scales_[std::min<size_t>(term, features)];
    const float value = scale * damped(std::exchange(counts_[term], 0));
    squares[space_.kinds_[term]] += value * value;
    vectors.ids[end] = term;
    vectors.values[end] = value;
    end += term < features ? 1 : 0;
  }
  vectors.ids.resize(end);
  vectors.values.resize(end);
}

void Featurizer::add_given(std::span<const uint32_t> pairs, IdGroups& vectors,
                           PerKind& squares) const {
  for (size_t at = 0; at < pairs.size(); at += 2) {
    const uint32_t term = pairs[at];
    if (term >= space_.size()) continue;  // nothing says what size its values should have
    const float value = std::clamp(space_.scales_[term] * std::bit_cast<float>(pairs[at + 1]),
                                   -kLargestValue, kLargestValue);
    squares[kGiven] += value * value;
    vectors.ids.push_back(term);
    vectors.values.push_back(value);
  }
}

void Featurizer::add_pooled(std::span<const uint32_t> bits, IdGroups& vectors) const {
  size_t end = vectors.ids.size();
  vectors.ids.resize(end + bits.size());
  vectors.values.resize(end + bits.size());
  for (size_t place = 0; place < bits.size(); ++place) {
    const uint32_t id = space_.pooled_ids_[place];
    vectors.ids[end] = id;
    vectors.values[end] = pooled_factor_ * std::bit_cast<float>(bits[place]);
    end += id != FeatureSpace::kAbsent ? 1 : 0;
  }
  vectors.ids.resize(end);
  vectors.values.resize(end);
}

}  // namespace wordkiln
