#pragma once

#include <cstdint>
#include <vector>

#include "wordkiln/text/examples.h"

namespace wordkiln {

struct Split {
  std::vector<uint32_t> trained;
  std::vector<uint32_t> held_out;
  size_t held_out_texts = 0;  // distinct ones
};

// Splits a random sample of the examples. Copies of a text stay together, whatever their labels.
class Folds {
 public:
  Folds(const Examples& examples, size_t most_examples, uint64_t seed);

  // How many distinct texts the sample has.
  size_t texts() const { return texts_.size(); }
  // Holds out one text in `stride`, evenly over the labels. Each `fold` below `stride` holds out
  // others. A label's only text is never held out, nor is one whose copies would outweigh the rest.
  Split split(size_t stride, size_t fold) const;
  // The same, but every text is held out in one fold.
  Split partition(size_t stride, size_t fold) const;

 private:
  struct Text {
    uint32_t label;
    uint32_t place;  // in the sample
    uint32_t first;  // of its copies in `ids_`
    uint32_t copies;
  };

  template <class MayHold>
  Split split_where(size_t stride, size_t fold, const MayHold& may_hold) const;

  std::vector<uint32_t> ids_;
  std::vector<Text> texts_;  // by label
};

// The folds on which trials are judged.
struct TrialSplits {
  static constexpr size_t kMostExamples = 50'000;

  TrialSplits(const Examples& examples, double features_per_example, uint64_t seed);
  bool have_enough_data() const;

  std::vector<Split> splits;
  // These are sums over the splits.
  size_t held_out = 0;  // distinct texts
  size_t trained = 0;
  bool is_costly = false;  // whether long records left fewer folds than were wanted
};

}  // namespace wordkiln
