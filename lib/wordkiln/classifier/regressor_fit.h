#pragma once

#include <span>
#include <vector>

#include "wordkiln/classifier/data.h"
#include "wordkiln/classifier/score_curve.h"

namespace wordkiln {

// One run of the training loop over `visits`, with nothing in `options` left to choose. The input
// table has a column for each of `column_rates`: a regressor of its own, which learned at that
// multiple of `lr`. A row is padded to 16 columns anyway, so that many cost no more than one.
Model fit_regressor(const ClassifierData& data, std::span<const Visit> visits,
                    const Options& options, const ScoreCurve& curve,
                    std::vector<float> column_rates, const Validator& validate,
                    const Context& context);

// An example's score in the curve's standard units.
inline double standard_score(const ClassifierData& data, const ScoreCurve& curve,
                             const Example& example) {
  return (data.score_origin - curve.mean() + example.value(0)) / curve.deviation();
}

}  // namespace wordkiln
