#include "wordkiln/kernels/cross_entropy.h"

#include <doctest/doctest.h>

#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "tests/support/kernel_oracles.h"

namespace wordkiln {
namespace {

// Checks the loss, and the gradient for an upstream gradient of 1, written over the probabilities.
template <class T, class Label>
void check_example(const Array<T>& input, const Array<Label>& labels, CrossEntropyOptions options,
                   const Numbers& loss, const Numbers& gradient) {
  auto [p, losses] = cross_entropy(input, labels, options);
  CHECK(largest_error(losses.values, loss) < kSixDecimals);
  cross_entropy_gradient(p, labels, array_of<T>(losses.shape, Numbers(loss.size(), 1)), p, options);
  CHECK(largest_error(p.values, gradient) < kSixDecimals);
}

Ids label(int64_t value) { return {{1}, {value}}; }

}  // namespace

TEST_CASE_TEMPLATE("cross-entropy's worked examples", T, float, double) {
  const auto z = array_of<T>({3}, {.5, -1, 2});
  CHECK(largest_error(cross_entropy(z, label(-100)).probabilities.values,
                      {0.175290, 0.039113, 0.785597}) < kSixDecimals);
  check_example(z, label(0), {}, {1.741311}, {-0.824710, 0.039113, 0.785597});
  check_example(z, array_of<T>({3}, {.2, .2, .1}), {}, {1.020656},
                {-0.112355, -0.180444, 0.292799});
  check_example(array_of<T>({3}, {.2, .5, .3}), array_of<T>({3}, {.5, 0, .5}), {.softmax = false},
                {1.406705}, {-2.5, 0, -1.666667});
  const auto columns = cross_entropy(array_of<T>({3, 2}, {1, 0, 2, 0, 3, 1}),
                                     widen(Array<int16_t>{{1, 2}, {2, 0}}), {.axis = 0});
  CHECK(largest_error(columns.loss.values, {0.407606, 1.551445}) < kSixDecimals);
}

TEST_CASE_TEMPLATE("cross-entropy at zeros, extremes and ignored labels", T, float, double) {
  const auto z = array_of<T>({3}, {1000, -INFINITY, 0});
  const auto p = array_of<T>({3}, {4, 0, 0});
  for_each_isa([&] {
    check_example(z, label(2), {}, {1000}, {1, 0, -1});
    check_example(z, array_of<T>({3}, {0, 0, 2}), {}, {2000}, {2, 0, -2});
  });
  check_example(z, label(-100), {}, {0}, {0, 0, 0});
  check_example(z, label(2), {.ignore_index = 2}, {0}, {0, 0, 0});
  check_example(p, label(0), {.softmax = false}, {-std::log(4)}, {-0.25, 0, 0});
  check_example(p, label(1), {.softmax = false}, {1e20}, {0, -1e20, 0});
  check_example(p, array_of<T>({3}, {0, 1, 0}), {.softmax = false}, {1e20}, {0, -1e20, 0});
  CHECK(cross_entropy(p, label(0), {.softmax = false}).probabilities.values == p.values);
}

TEST_CASE_TEMPLATE("cross-entropy matches the oracle along every axis", T, float, double) {
  const Shape shape{3, 19, 1, 5};
  Random random(1);
  for_each_isa([&] {
    for (int axis = -4; axis < 4; ++axis) {
      const auto at = shape.begin() + (axis + 4) % 4;
      Shape reduced = shape;
      reduced[at - shape.begin()] = 1;
      const auto z = random_array<T>(shape, random, -5, 5);
      const auto y = random_array<T>(shape, random, 0, 0.5);
      const auto upstream = random_array<T>(reduced, random);
      const auto expected =
          oracle::cross_entropy(numbers(z.values), numbers(y.values), numbers(upstream.values), *at,
                                element_count({at + 1, shape.end()}));
      const auto out = cross_entropy(z, y, {.axis = axis});
      Array<T> gradient;
      cross_entropy_gradient(out.probabilities, y, upstream, gradient, {.axis = axis});
      CHECK(out.loss.shape == reduced);
      CHECK(largest_error(out.probabilities.values, expected.probabilities) < kRounding<T>);
      CHECK(largest_error(out.loss.values, expected.loss) < kRounding<T>);
      CHECK(largest_error(gradient.values, expected.gradient) < kRounding<T>);
    }
  });
}

TEST_CASE("cross-entropy's gradients match finite differences") {
  Random random(2);
  auto input = random_array<double>({2, 4, 3}, random, 0.1, 1);
  const auto upstream = random_array<double>({2, 1, 3}, random);
  const auto check = [&](const auto& labels, CrossEntropyOptions options) {
    Array<double> gradient = cross_entropy(input, labels, options).probabilities;
    cross_entropy_gradient(gradient, labels, upstream, gradient, options);
    const Numbers expected = finite_differences(input.values, [&] {
      const Numbers loss = cross_entropy(input, labels, options).loss.values;
      return std::inner_product(loss.begin(), loss.end(), upstream.values.begin(), 0.0);
    });
    CHECK(largest_error(gradient.values, expected) < 1e-7);
  };
  for (const bool softmax : {true, false}) {
    check(Ids{upstream.shape, {0, 3, -100, 1, 1, 2}}, {.axis = 1, .softmax = softmax});
    check(random_array<double>(input.shape, random, 0, 1), {.axis = 1, .softmax = softmax});
  }
}

TEST_CASE("cross-entropy checks its arguments in both passes") {
  auto z = array_of<float>({3}, {1, 2, 3});
  const auto one = array_of<float>({1}, {1});
  CHECK_ERROR(cross_entropy(z, label(0), {.axis = 1}), "axis 1 is outside [-1, 1)");
  CHECK_ERROR(cross_entropy(z, label(0), {.axis = -2}), "axis -2");
  CHECK_ERROR(cross_entropy(Array<float>::zeros({0}), label(0)), "dimension of 0");
  CHECK_ERROR(cross_entropy(z, Ids::zeros({3})), "labels is 3, but must be 1");
  CHECK_ERROR(cross_entropy(z, one), "labels is 1, but must be 3");
  CHECK_ERROR(cross_entropy(z, label(3)), "label 3 is outside [0, 3)");
  CHECK_ERROR(cross_entropy_gradient(z, label(-1), one, z), "label -1 is outside [0, 3)");
  CHECK_ERROR(cross_entropy_gradient(z, label(0), z, z), "upstream gradient is 3");
  CHECK(numbers(z.values) == Numbers{1, 2, 3});
  static_assert(!LabelFor<double, float>);
}

}  // namespace wordkiln
