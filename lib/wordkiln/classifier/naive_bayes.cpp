#include "wordkiln/classifier/naive_bayes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wordkiln/classifier/weights.h"

namespace wordkiln {
namespace {

// Each feature is taken to have been in this many more records, of the usual mix of classes.
constexpr float kPriorRecords = 2;
// What a feature that tells nothing alone still gets of the mean rate.
constexpr float kLeastRate = 0.25;
// Few word n-grams tell anything, which leaves those that do with small values.
constexpr float kWordNgramGain = 3;

// The mean square of the log-odds that a feature adds to each class.
float evidence_of(std::span<const float> counts, std::span<const float> priors) {
  const float total = std::accumulate(counts.begin(), counts.end(), 0.0F);
  float sum = 0;
  for (size_t k = 0; total > 0 && k < counts.size(); ++k) {
    const float prior = priors[k];
    const float with = counts[k] / prior + kPriorRecords;
    const float without = std::max(total - counts[k], 0.0F) / (1 - prior) + kPriorRecords;
    const float log_ratio = std::log(with / without);
    sum += prior * log_ratio * log_ratio;
  }
  return sum;
}

}  // namespace

std::vector<float> naive_bayes_rates(const ClassifierData& data, std::span<const Visit> visits,
                                     size_t classes, const ClassShares& shares_of,
                                     const Context& context) {
  const size_t features = data.space->size();
  std::vector<float> counts((features + 1) * classes);
  std::vector<float> squares(features + 1);  // of each feature's values
  std::vector<double> masses(classes, 1);
  std::vector<float> shares(classes);
  Featurizer featurizer(*data.space);
  IdGroups vector;
  for (const auto [id, weight] : visits) {
    context.check_stop();
    const Example example = (*data.examples)[id];
    vector.clear();
    featurizer.weigh(example.terms, vector);
    for (size_t e = 0; e < vector.ids.size(); ++e)
      squares[vector.ids[e]] += vector.values[e] * vector.values[e];
    std::fill(shares.begin(), shares.end(), 0.0F);
    shares_of(example, shares);
    for (size_t k = 0; k < classes; ++k) {
      const float mass = weight * shares[k];
      if (mass == 0) continue;
      for (const uint32_t feature : vector.ids) counts[feature * classes + k] += mass;
      masses[k] += mass * static_cast<double>(vector.ids.size());
    }
  }

  const double all_mass = std::accumulate(masses.begin(), masses.end(), 0.0);
  std::vector<float> priors(classes);
  for (size_t k = 0; k < classes; ++k)
    priors[k] = static_cast<float>(std::min(masses[k] / all_mass, 1 - 1e-6));
  std::vector<float> rates(features + 1, 1);
  const auto bring_mean_to_one = [&] {  // over the features' uses, so that steps keep their length
    double sum = 0;
    double uses = 0;
    for (size_t id = 0; id < features; ++id) {
      sum += rates[id] * squares[id];
      uses += squares[id];
    }
    for (size_t id = 0; sum > 0 && id < features; ++id) rates[id] *= static_cast<float>(uses / sum);
  };
  // Features that all records have tell nothing by being there, and then all learn alike.
  constexpr float kFaintEvidence = 1e-3;
  for (size_t id = 0; id < features; ++id)
    rates[id] =
        kFaintEvidence + evidence_of(std::span(counts).subspan(id * classes, classes), priors);
  bring_mean_to_one();

  // The ratio favours rare features as the idf does, so it takes over half of that.
  const auto idfs = data.untrained.tensor(kFeatureScales).list<float>();
  const auto keys = data.untrained.tensor(kFeatureKeys).list<FeatureKey>();
  const size_t words = data.untrained.words.size();
  for (size_t id = 0; id < features; ++id) {
    const FeatureKind kind = id < words ? FeatureKind::word : kind_of(keys[id - words]);
    rates[id] = kLeastRate + (1 - kLeastRate) * rates[id];
    if (kind != FeatureKind::given) rates[id] /= idfs[id];
    if (kind == FeatureKind::word_ngram) rates[id] *= kWordNgramGain;
  }
  bring_mean_to_one();
  // Their values tell what they know, not their being there.
  for (const uint32_t id : data.space->pooled_ids()) rates[id] = 1;
  return rates;
}

}  // namespace wordkiln
