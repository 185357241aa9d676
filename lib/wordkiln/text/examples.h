#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/options/choices.h"
#include "wordkiln/text/features.h"
#include "wordkiln/text/labelled_text.h"

namespace wordkiln {

struct Example {
  float weight;
  std::span<const uint32_t> labels;
  std::span<const uint32_t> terms;  // for `Featurizer::weigh`
  std::span<const uint32_t> value_bits;

  // The share of `labels[k]`; or for a regressor, whose only label is 0, the score.
  float value(size_t k) const {
    return value_bits.empty() ? 1 : std::bit_cast<float>(value_bits[k]);
  }
};

// A classifier's or a regressor's training records, encoded.
class Examples {
 public:
  Examples(const LabelledText& text, const FeatureSpace& space, const Context& context);
  // For other features. Each thread gets a copy of `encoder`, which appends a record's terms.
  using TermEncoder = std::function<void(const TokenizedRecord&, std::vector<uint32_t>& terms)>;
  Examples(const LabelledText& text, const TermEncoder& encoder, const Context& context);

  size_t size() const { return lists_.size(); }
  Example operator[](size_t index) const {
    const std::span<const uint32_t> list = lists_[index];
    const size_t labels = list[1];
    const size_t values = targets_ == Targets::labels ? 0 : labels;
    return {std::bit_cast<float>(list[0]), list.subspan(2, labels),
            list.subspan(2 + labels + values), list.subspan(2 + labels, values)};
  }
  // Finding an example and reading it are two cache misses, so ask in two steps, some time apart.
  void prefetch_place(size_t index) const { lists_.prefetch_place(index); }
  void prefetch(size_t index) const { lists_.prefetch(index); }

  Targets targets() const { return targets_; }
  // Whether each has exactly one label, or shares that sum to 1.
  bool single_label() const { return single_label_; }

 private:
  // The weight's bits, the number of labels, the labels, their values if any, the terms.
  SpilledLists lists_;
  Targets targets_;
  bool single_label_ = true;
};

// One turn of an example in an epoch.
struct Visit {
  uint32_t example;
  float weight;
};

// Each example's weight, with `class_weight` applied and the mean brought to 1.
std::vector<float> example_weights(const Examples& examples, size_t labels,
                                   ClassWeight class_weight);

// An epoch over the examples `ids`. A heavy example gets several turns that share its weight,
// because one long step would overshoot.
std::vector<Visit> visits_to(std::span<const uint32_t> ids, std::span<const float> weights);

// For each label, the share of the visits' weight that has it, kept off 0 and 1.
std::vector<float> label_shares(const Examples& examples, std::span<const Visit> visits,
                                size_t labels);

}  // namespace wordkiln
