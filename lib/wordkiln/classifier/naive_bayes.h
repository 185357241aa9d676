#pragma once

#include <functional>
#include <span>
#include <vector>

#include "wordkiln/classifier/data.h"

namespace wordkiln {

// Adds an example's share of each class to a list of zeros.
using ClassShares = std::function<void(const Example&, std::span<float> shares)>;

// A learning rate for each feature and the bias: the higher, the better the feature alone tells the
// classes of `visits` apart. Wang and Manning's NBSVM multiplies a feature by its naive-Bayes
// log-count ratio. Multiplying its rate by the square of that trains the same model, and leaves
// prediction as it was.
std::vector<float> naive_bayes_rates(const ClassifierData& data, std::span<const Visit> visits,
                                     size_t classes, const ClassShares& shares_of,
                                     const Context& context);

}  // namespace wordkiln
