#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "wordkiln/data/vocabulary.h"
#include "wordkiln/io/record.h"
#include "wordkiln/text/block.h"
#include "wordkiln/text/feature_index.h"

namespace wordkiln {

// A classifier's features, in the order of their ids: the words, then the other kinds.
struct FeatureList {
  Vocabulary words;
  std::vector<FeatureKey> keys;  // of the features after the words
  // What a feature's value is multiplied by, chiefly its inverse document frequency. One more
  // entry at the end serves all unknown features.
  std::vector<float> scales;

  size_t size() const { return words.size() + keys.size(); }
  // `ids` ascend.
  FeatureList subset(std::span<const uint32_t> ids) const;
};

// The features that a text has beside its words.
struct Ngrams {
  size_t words = 1;  // the longest run
  LengthRange characters;
  size_t pooled = 0;  // the values of a pooled pretrained vector
};

// Every record has one more feature, after all others, with this value. Its row is the bias.
inline constexpr float kBiasValue = 0.25;

// Finds features by key. Any number of threads may share it.
class FeatureSpace {
 public:
  static constexpr uint32_t kAbsent = Vocabulary::kAbsent;

  // Takes the parts of a FeatureList, of which `scales` must outlive this. Throws Error if they do
  // not fit each other.
  FeatureSpace(const Vocabulary& words, std::span<const FeatureKey> keys,
               std::span<const float> scales, Ngrams ngrams);

  size_t size() const { return kinds_.size() - kFeatureKinds; }
  uint32_t bias_id() const { return size(); }
  uint32_t find(FeatureKey key) const { return ids_.find(key); }
  size_t word_ngrams() const { return word_ngrams_; }
  LengthRange char_ngrams() const { return char_ngrams_; }
  // The feature of each value of a pooled vector, or kAbsent where that has been pruned.
  std::span<const uint32_t> pooled_ids() const { return pooled_ids_; }

 private:
  friend class Featurizer;

  // A term is a feature's id or, from `size()` on, the kind of an unknown feature.
  uint32_t term_of(FeatureKey key) const {
    const uint32_t id = find(key);
    return id != kAbsent ? id : size() + static_cast<uint32_t>(kind_of(key));
  }

  size_t word_ngrams_;
  LengthRange char_ngrams_;
  FeatureIndex ids_;
  std::span<const float> scales_;
  std::vector<uint8_t> kinds_;  // of each term
  // The terms of the character n-grams of the most frequent words. Those words stand for their
  // n-grams in an encoded record, which makes it ten times smaller and saves as many lookups.
  IdGroups spellings_;
  std::vector<uint32_t> pooled_ids_;
};

// Turns records into tf-idf vectors in two steps, so that training can keep the compact result of
// the first. It keeps scratch space, so each thread needs its own.
class Featurizer {
 public:
  using PerKind = std::array<float, kFeatureKinds>;

  // `pooled_weight` is the length of the pooled vector, relative to that of the other features. At
  // 0 it is left out.
  explicit Featurizer(const FeatureSpace& space, double pooled_weight = 0);

  // What the values of a pooled vector are multiplied by.
  float pooled_factor() const { return pooled_factor_; }

  // Appends a record's terms to `terms`. `pooled` has unit length, or is empty.
  void encode(std::span<const std::string_view> tokens, std::span<const SparseFeature> given,
              std::span<const float> pooled, std::vector<uint32_t>& terms);

  // Adds a group to `vectors`: the record's known features with their values, then the bias.
  // A value is (1 + ln count) * scale; each kind of feature is then brought to a set length, and
  // the whole to length 1. Unknown features count towards those lengths, so a text with little
  // that is known gets a short vector, and a less certain answer.
  void weigh(std::span<const uint32_t> terms, IdGroups& vectors);

 private:
  // Returns the distinct ones.
  std::span<const uint32_t> count_terms(std::span<const uint32_t> terms);
  void add_counted(std::span<const uint32_t> terms, IdGroups& vectors, PerKind& squares);
  void add_given(std::span<const uint32_t> pairs, IdGroups& vectors, PerKind& squares) const;
  void add_pooled(std::span<const uint32_t> bits, IdGroups& vectors) const;

  const FeatureSpace& space_;
  float sparse_factor_;
  float pooled_factor_;
  std::vector<FeatureKey> keys_;
  std::vector<uint32_t> counts_;  // for each term, from the first call on; all 0 between calls
  std::vector<uint32_t> counted_;
};

}  // namespace wordkiln
