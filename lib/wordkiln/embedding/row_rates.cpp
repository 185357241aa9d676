#include "wordkiln/embedding/row_rates.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wordkiln {
namespace {

constexpr double kLowestRate = 0.1;
// Adagrad's 0.5 costs accuracy.
constexpr double kPower = 0.3;
// From 1 MB of text to 100 MB, rows did best with a rate of 1 at this many uses an epoch.
constexpr double kUsualUses = 2000;
// The uses of the median word in such text.
constexpr double kRareUses = 16;

// The uses of the word behind a typical token: their geometric mean, over tokens.
double typical_uses(std::span<const double> kept) {
  double logs = 0;
  for (const double uses : kept) logs += uses * std::log1p(uses);
  return std::exp(logs / std::reduce(kept.begin(), kept.end()));
}

double median_uses(std::span<const double> kept) {
  std::vector<double> uses(kept.begin(), kept.end());
  const auto median = uses.begin() + std::ssize(uses) / 2;
  std::ranges::nth_element(uses, median);
  return *median;
}

// High rates pay where most words are rare. Where few are, as among a graph's nodes, they only fit
// noise. There, and in a large corpus, a typical token gets a little less than the run's rate.
double usual_uses(std::span<const double> kept) {
  return std::max(kUsualUses * kRareUses / std::max(median_uses(kept), kRareUses),
                  typical_uses(kept) / 2);
}

}  // namespace

bool are_evenly_used(std::span<const double> kept) {
  // It is 4 on a social graph. In text it is 60, and still 6 under a `min_count` of 100.
  constexpr double kMostTypicalOverMedian = 5;
  const double median = median_uses(kept);
  return median >= 4 * kRareUses && typical_uses(kept) <= kMostTypicalOverMedian * median;
}

std::vector<double> uses_of_rows(const IdGroups& rows_of_words, std::span<const double> kept) {
  if (rows_of_words.ids.empty()) return {kept.begin(), kept.end()};
  std::vector<double> uses(size_t{1} + std::ranges::max(rows_of_words.ids));
  for (size_t word = 0; word < kept.size(); ++word) {
    for (const uint32_t row : rows_of_words[word]) uses[row] += kept[word];
  }
  return uses;
}

RowRates::RowRates(std::span<const double> kept, double highest)
    : usual_uses_(usual_uses(kept)), highest_(highest) {}

std::vector<float> RowRates::of(std::span<const double> uses) const {
  std::vector<float> rates(uses.size());
  std::ranges::transform(uses, rates.begin(), [&](double count) {
    return std::clamp(std::pow(usual_uses_ / (count + 1), kPower), kLowestRate, highest_);
  });
  return rates;
}

}  // namespace wordkiln
