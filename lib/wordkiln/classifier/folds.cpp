#include "wordkiln/classifier/folds.h"

#include <xxhash.h>

#include <algorithm>
#include <numeric>

#include "wordkiln/base/random.h"

namespace wordkiln {
namespace {

constexpr size_t kFolds = 5;
constexpr size_t kMostHeldOut = 5'000;
// Small data gets more folds, until this many texts have been held out.
constexpr size_t kEnoughHeldOut = 1'500;
constexpr size_t kFewestHeldOut = 30;
// Long records get fewer folds: together they train on at most this many features an epoch.
constexpr double kMostFoldFeatures = 5e6;
// A text that has more than this many times the mean number of copies always trains.
constexpr size_t kMostRelativeCopies = 32;

// The label with the largest share, and of those the rarest.
uint32_t main_label(const Example& example) {
  size_t best = 0;
  for (size_t k = 1; k < example.labels.size(); ++k) {
    if (example.value(k) >= example.value(best)) best = k;
  }
  return example.labels[best];
}

}  // namespace

Folds::Folds(const Examples& examples, size_t most_examples, uint64_t seed) {
  std::vector<uint32_t> sample(examples.size());
  std::iota(sample.begin(), sample.end(), 0);
  Random(seed).shuffle(sample);
  sample.resize(std::min(sample.size(), most_examples));

  std::vector<std::pair<uint64_t, uint32_t>> hashes(sample.size());  // with places in the sample
  for (uint32_t place = 0; place < sample.size(); ++place) {
    const std::span<const uint32_t> terms = examples[sample[place]].terms;
    hashes[place] = {XXH3_64bits(terms.data(), terms.size_bytes()), place};
  }
  std::sort(hashes.begin(), hashes.end());
  ids_.reserve(sample.size());
  for (uint32_t i = 0; i < hashes.size(); ++i) {
    const auto [hash, place] = hashes[i];
    if (i == 0 || hash != hashes[i - 1].first)
      texts_.push_back({main_label(examples[sample[place]]), place, i, 0});
    ++texts_.back().copies;
    ids_.push_back(sample[place]);
  }
  std::sort(texts_.begin(), texts_.end(), [](const Text& a, const Text& b) {
    return std::pair(a.label, a.place) < std::pair(b.label, b.place);
  });
}

template <class MayHold>
Split Folds::split_where(size_t stride, size_t fold, const MayHold& may_hold) const {
  Split split;
  for (size_t i = 0; i < texts_.size(); ++i) {
    const bool is_held = i % stride == fold && may_hold(i);
    std::vector<uint32_t>& side = is_held ? split.held_out : split.trained;
    const auto copies = std::span(ids_).subspan(texts_[i].first, texts_[i].copies);
    side.insert(side.end(), copies.begin(), copies.end());
    split.held_out_texts += is_held ? 1 : 0;
  }
  return split;
}

Split Folds::split(size_t stride, size_t fold) const {
  return split_where(stride, fold, [&](size_t i) {
    const uint32_t label = texts_[i].label;
    const bool has_company = (i > 0 && texts_[i - 1].label == label) ||
                             (i + 1 < texts_.size() && texts_[i + 1].label == label);
    return has_company && texts_[i].copies * texts_.size() <= kMostRelativeCopies * ids_.size();
  });
}

Split Folds::partition(size_t stride, size_t fold) const {
  return split_where(stride, fold, [](size_t) { return true; });
}

TrialSplits::TrialSplits(const Examples& examples, double features_per_example, uint64_t seed) {
  const Folds folds(examples, kMostExamples, seed);
  const size_t stride = std::max(kFolds, folds.texts() / kMostHeldOut);
  while (splits.size() < kFolds && held_out < kEnoughHeldOut) {
    const Split& split = splits.emplace_back(folds.split(stride, splits.size()));
    held_out += split.held_out_texts;
    trained += split.trained.size();
    const auto with_next = static_cast<double>(trained + split.trained.size());
    is_costly = with_next * features_per_example > kMostFoldFeatures;
    if (is_costly && have_enough_data()) break;
  }
}

bool TrialSplits::have_enough_data() const { return held_out >= kFewestHeldOut; }

}  // namespace wordkiln
