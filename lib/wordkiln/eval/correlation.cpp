#include "wordkiln/eval/correlation.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace wordkiln {
namespace {

// Tied values share their mean rank.
std::vector<double> ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  std::vector<double> ranks;
  ranks.reserve(values.size());
  for (const double value : values) {
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(double(first - sorted.begin()) + double(last - first + 1) / 2);
  }
  return ranks;
}

}  // namespace

double pearson(std::span<const double> x, std::span<const double> y) {
  const auto is_constant = [](std::span<const double> list) {
    return std::adjacent_find(list.begin(), list.end(), std::not_equal_to()) == list.end();
  };
  if (is_constant(x) || is_constant(y)) return NAN;
  const double x_mean = std::accumulate(x.begin(), x.end(), 0.0) / x.size();
  const double y_mean = std::accumulate(y.begin(), y.end(), 0.0) / y.size();
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    xx += (x[i] - x_mean) * (x[i] - x_mean);
    xy += (x[i] - x_mean) * (y[i] - y_mean);
    yy += (y[i] - y_mean) * (y[i] - y_mean);
  }
  return xy / std::sqrt(xx * yy);
}

double spearman(std::span<const double> x, std::span<const double> y) {
  return pearson(ranks_of(x), ranks_of(y));
}

}  // namespace wordkiln
