#pragma once

#include <span>

namespace wordkiln {

// These are NaN if either list is constant.
double pearson(std::span<const double> x, std::span<const double> y);
double spearman(std::span<const double> x, std::span<const double> y);

}  // namespace wordkiln
