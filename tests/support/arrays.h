#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/array.h"

namespace wordkiln {

using Numbers = std::vector<double>;

template <class T>
Array<T> array_of(const Shape& shape, const Numbers& values) {
  return {shape, {values.begin(), values.end()}};
}

// The values are floats, so that float and double code can be given the same ones.
template <class T>
Array<T> random_array(const Shape& shape, Random& random, float low = -1, float high = 1) {
  auto array = Array<T>::zeros(shape);
  for (T& value : array.values) value = static_cast<float>(low + (high - low) * random.uniform());
  return array;
}

inline Ids random_ids(const Shape& shape, size_t limit, Random& random) {
  Ids ids = Ids::zeros(shape);
  for (int64_t& id : ids.values) id = static_cast<int64_t>(random.below(limit));
  return ids;
}

template <class Values>
Numbers numbers(const Values& values) {
  return {std::begin(values), std::end(values)};
}

// The largest error, relative for numbers above 1. Infinite if the sizes differ or on a NaN.
template <class Values>
double largest_error(const Values& values, const Numbers& expected) {
  const Numbers actual = numbers(values);
  if (actual.size() != expected.size()) return INFINITY;
  double largest = 0;
  for (size_t k = 0; k < actual.size(); ++k) {
    const double error = std::abs(actual[k] - expected[k]) / std::max(1.0, std::abs(expected[k]));
    largest = std::isnan(error) ? INFINITY : std::max(largest, error);
  }
  return largest;
}

// For figures that were rounded to 6 decimals.
inline constexpr double kSixDecimals = 2e-6;
template <class T>
inline constexpr double kRounding = sizeof(T) == sizeof(float) ? 2e-5 : 1e-12;

// The gradient of `function`, which reads `values`, by central differences.
inline Numbers finite_differences(Numbers& values, const std::function<double()>& function) {
  constexpr double kStep = 1e-6;
  Numbers gradient;
  for (double& value : values) {
    const double middle = value;
    value = middle + kStep;
    const double above = function();
    value = middle - kStep;
    gradient.push_back((above - function()) / (2 * kStep));
    value = middle;
  }
  return gradient;
}

}  // namespace wordkiln

#define CHECK_ERROR(expression, text) \
  CHECK_THROWS_WITH_AS(expression, doctest::Contains(text), ::wordkiln::Error)
