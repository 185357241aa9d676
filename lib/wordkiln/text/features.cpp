#include "wordkiln/text/features.h"

#include <bit>
#include <cmath>
#include <numeric>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr size_t kSpelledWords = 1 << 15;

// The length of each kind's part of a vector, relative to the others.
constexpr std::array<float, kFeatureKinds> kKindLengths = {1, 0.7, 1, 1};
constexpr size_t kGiven = static_cast<size_t>(FeatureKind::given);

// Keeps squares finite when a test value is far beyond those of training.
constexpr float kLargestValue = 1e12;

}  // namespace

FeatureSpace::FeatureSpace(const Vocabulary& words, std::span<const FeatureKey> keys,
                           std::span<const float> scales, const Options& options)
    : word_ngrams_(options.word_ngrams),
      char_ngrams_(options.char_ngrams),
      scales_(scales.begin(), scales.end()) {
  const auto by_kind = [](FeatureKey a, FeatureKey b) { return kind_of(a) < kind_of(b); };
  if (scales.size() != words.size() + keys.size() + 1 ||
      !std::is_sorted(keys.begin(), keys.end(), by_kind)) {
    throw Error("the model's lists of features do not fit each other; the file is damaged");
  }
  ids_.reserve(size());
  for (size_t id = 0; id < size(); ++id) {
    const FeatureKey key = id < words.size() ? word_key(words[id]) : keys[id - words.size()];
    ids_[key] = id;
    ++kind_ends_[static_cast<size_t>(kind_of(key))];
  }
  std::partial_sum(kind_ends_.begin(), kind_ends_.end(), kind_ends_.begin());

  for (size_t id = 0; char_ngrams_.max > 0 && id < std::min(words.size(), kSpelledWords); ++id) {
    for_each_char_ngram(words[id], char_ngrams_,
                        [&](FeatureKey key) { spellings_.ids.push_back(term_of(key)); });
    spellings_.end_group();
  }
}

Featurizer::Featurizer(const FeatureSpace& space)
    : space_(space), counts_(space.size() + kFeatureKinds) {}

// The layout: how many terms the text has, those terms, and then a term and the bits of a value
// for each given feature.
void Featurizer::encode(std::span<const std::string_view> tokens,
                        std::span<const SparseFeature> given, std::vector<uint32_t>& terms) {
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
}

void Featurizer::weigh(std::span<const uint32_t> terms, IdGroups& vectors) {
  const size_t start = vectors.ids.size();
  PerKind squares{};
  count_terms(terms.subspan(1, terms[0]));
  add_counted(vectors, squares);
  add_given(terms.subspan(1 + terms[0]), vectors, squares);

  float whole = 0;
  for (size_t kind = 0; kind < kFeatureKinds; ++kind) {
    if (squares[kind] > 0) whole += kKindLengths[kind] * kKindLengths[kind];
  }
  // With few given features their size matters, not only their direction.
  squares[kGiven] += 1;
  PerKind factors{};
  for (size_t kind = 0; kind < kFeatureKinds; ++kind) {
    if (squares[kind] * whole > 0)
      factors[kind] = kKindLengths[kind] / std::sqrt(squares[kind] * whole);
  }
  for (size_t e = start; e < vectors.ids.size(); ++e) {
    vectors.values[e] *= factors[space_.kind_of_id(vectors.ids[e])];
  }
  vectors.ids.push_back(space_.bias_id());
  vectors.values.push_back(kBiasValue);
  vectors.end_group();
}

void Featurizer::count_terms(std::span<const uint32_t> terms) {
  const auto count = [&](uint32_t term) {
    uint16_t& seen = counts_[term];
    if (seen == 0) counted_.push_back(term);
    seen += seen < UINT16_MAX ? 1 : 0;
  };
  counted_.clear();
  const IdGroups& spellings = space_.spellings_;
  for (const uint32_t term : terms) {
    count(term);
    if (term >= spellings.size()) continue;
    for (const uint32_t ngram : spellings[term]) count(ngram);
  }
}

void Featurizer::add_counted(IdGroups& vectors, PerKind& squares) {
  const float unknown_scale = space_.scales_.back();
  for (const uint32_t term : counted_) {
    const auto count = static_cast<float>(std::exchange(counts_[term], 0));
    if (term >= space_.size()) {
      squares[term - space_.size()] += count * unknown_scale * unknown_scale;
      continue;
    }
    const float value = space_.scales_[term] * (count == 1 ? 1 : 1 + std::log(count));
    squares[space_.kind_of_id(term)] += value * value;
    vectors.ids.push_back(term);
    vectors.values.push_back(value);
  }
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

}  // namespace wordkiln
