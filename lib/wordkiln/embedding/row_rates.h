#pragma once

#include <span>
#include <vector>

#include "wordkiln/text/block.h"

namespace wordkiln {

// How often an epoch uses each row, if word w comes kept[w] times and uses rows_of_words[w]. If
// that is empty, each word is a row.
std::vector<double> uses_of_rows(const IdGroups& rows_of_words, std::span<const double> kept);

// Whether few words are rare and none dominates, as among a graph's nodes and unlike in text.
bool are_evenly_used(std::span<const double> kept);

// Gives a row that is seldom used a higher rate, so that it learns sooner, and a busy one a lower,
// so that it stops jittering. That is Adagrad's effect, without its state.
class RowRates {
 public:
  // `kept` is how often an epoch uses each word. No rate will be above `highest`.
  RowRates(std::span<const double> kept, double highest);

  std::vector<float> of(std::span<const double> uses) const;

 private:
  double usual_uses_;  // those of a row whose rate is 1
  double highest_;
};

}  // namespace wordkiln
