#include "wordkiln/kernels/vector_ops.h"

#include <doctest/doctest.h>

#include <numeric>

#include "tests/support/arrays.h"
#include "tests/support/isas.h"
#include "wordkiln/kernels/scalar.h"

namespace wordkiln {
namespace {

// Either side of each vector and panel width.
constexpr size_t kWidths[] = {1, 3, 4, 7, 8, 15, 16, 17, 31, 45, 64, 100, 104, 112, 129, 300};
constexpr size_t kTableRows = 9;

// Examples, and rows of a table so small that many of them repeat.
template <class T>
struct Operands {
  Operands(size_t examples, size_t count, size_t cols, Random& random)
      : x(random_array<T>({examples, cols}, random)),
        table(random_array<T>({kTableRows, cols}, random)),
        ids(random_ids({count}, kTableRows, random).values) {
    for (const int64_t id : ids) rows.push_back(table.matrix()[id]);
  }

  // Works out all three products for one pair of an example and an entry.
  void expect(size_t example, size_t entry, double weight) {
    double& z = dots.emplace_back();
    for (size_t d = 0, cols = x.cols(); d < cols; ++d) {
      z += static_cast<double>(x.matrix()[example][d]) * rows[entry][d];
      sums[example * cols + d] += weight * rows[entry][d];
      spread[ids[entry] * cols + d] += weight * x.matrix()[example][d];
    }
  }

  Array<T> x;
  Array<T> table;
  std::vector<int64_t> ids;
  std::vector<T*> rows;
  Numbers dots;
  Numbers sums = numbers(x.values);
  Numbers spread = numbers(table.values);
};

template <class T>
void for_each_width(const std::function<void(const VectorOps<T>&, size_t, Random&)>& test) {
  for_each_isa([&] {
    Random random(1);
    for (const size_t cols : kWidths) {
      CAPTURE(cols);
      test(vector_ops<T>(), cols, random);
    }
  });
}

}  // namespace

TEST_CASE_TEMPLATE("products with each example's own rows match plain loops", T, float, double) {
  for_each_width<T>([](const VectorOps<T>& ops, size_t cols, Random& random) {
    const std::vector<size_t> groups = {0, 3, 3, 4, 15};
    Operands<T> in(4, 15, cols, random);
    const auto weights = random_array<T>({15}, random).values;
    for (size_t i = 0; i < 4; ++i) {
      for (size_t e = groups[i]; e < groups[i + 1]; ++e) in.expect(i, e, weights[e]);
    }
    std::vector<T> z(15, 7);
    Array<T> sums = in.x;
    ops.dot_groups(in.x.matrix(), groups, in.rows.data(), z.data());
    ops.sum_groups(sums.matrix(), groups, in.rows.data(), weights.data());
    Array<T> fresh = in.x;
    ops.combine_groups(fresh.matrix(), groups, in.rows.data(), weights.data());
    ops.add_scaled(fresh.values, 1, in.x.values.data());
    ops.spread_groups(in.x.matrix(), groups, in.rows.data(), weights.data());
    CHECK(largest_error(fresh.values, in.sums) < kRounding<T>);
    CHECK(largest_error(z, in.dots) < kRounding<T>);
    CHECK(largest_error(sums.values, in.sums) < kRounding<T>);
    CHECK(largest_error(in.table.values, in.spread) < kRounding<T>);
  });
}

TEST_CASE_TEMPLATE("products with rows of weights match plain loops", T, float, double) {
  for_each_width<T>([](const VectorOps<T>& ops, size_t cols, Random& random) {
    const std::vector<size_t> groups = {0, 3, 3, 4, 15};
    Operands<T> in(4, 15, cols, random);
    const Operands<T> weights(0, 15, cols, random);
    Numbers expected(4 * cols);
    for (size_t i = 0; i < 4; ++i) {
      for (size_t at = groups[i] * cols; at < groups[i + 1] * cols; ++at) {
        const size_t e = at / cols;
        const size_t d = at % cols;
        expected[i * cols + d] += weights.rows[e][d] * in.rows[e][d];
        in.spread[in.ids[e] * cols + d] += weights.rows[e][d] * in.x.matrix()[i][d];
      }
    }
    Array<T> sums = in.x;
    ops.combine_groups(sums.matrix(), groups, in.rows.data(), weights.rows.data());
    ops.spread_groups(in.x.matrix(), groups, in.rows.data(), weights.rows.data());
    CHECK(largest_error(sums.values, expected) < kRounding<T>);
    CHECK(largest_error(in.table.values, in.spread) < kRounding<T>);
  });
}

TEST_CASE_TEMPLATE("products with shared rows match plain loops", T, float, double) {
  for_each_width<T>([](const VectorOps<T>& ops, size_t cols, Random& random) {
    for (const size_t examples : {size_t{16}, 1 + random.below(40)}) {
      const size_t shared = 1 + random.below(25);
      Operands<T> in(examples, shared, cols, random);
      const auto weights = random_array<T>({shared, examples}, random);
      for (size_t j = 0; j < shared; ++j) {
        for (size_t i = 0; i < examples; ++i) in.expect(i, j, weights.matrix()[j][i]);
      }
      Array<T> z = weights;
      Array<T> sums = in.x;
      ops.dot_shared(in.x.matrix(), in.rows.data(), z.matrix());
      ops.sum_shared(sums.matrix(), in.rows.data(), weights.matrix());
      ops.spread_shared(in.x.matrix(), in.rows.data(), weights.matrix());
      CHECK(largest_error(z.values, in.dots) < kRounding<T>);
      CHECK(largest_error(sums.values, in.sums) < kRounding<T>);
      CHECK(largest_error(in.table.values, in.spread) < kRounding<T>);
    }
  });
}

TEST_CASE_TEMPLATE("elementwise operations match scalar code", T, float, double) {
  for_each_width<T>([](const VectorOps<T>& ops, size_t size, Random& random) {
    const auto start = random_array<T>({size}, random, -12, 12).values;
    const auto a = random_array<T>({size}, random, 0, 1).values;
    const auto b = random_array<T>({size}, random).values;
    const auto check = [&](const auto& operation, const auto& expected_at) {
      std::vector<T> values = start;
      operation(std::span(values));
      Numbers expected;
      for (size_t k = 0; k < size; ++k) expected.push_back(expected_at(double{start[k]}, k));
      CHECK(largest_error(values, expected) < kRounding<T>);
    };
    check([&](auto z) { ops.logistic_deltas(z, a.data(), b.data()); },
          [&](double z, size_t k) { return b[k] * (1 / (1 + std::exp(-z)) - a[k]); });
    check([&](auto y) { ops.add_scaled(y, 0.5, a.data()); },
          [&](double y, size_t k) { return y + 0.5 * a[k]; });
    check([&](auto y) { ops.multiply(y, a.data()); }, [&](double y, size_t k) { return y * a[k]; });
    double squares = 0;
    for (size_t k = 0; k < size; ++k) squares += std::pow(a[k] - b[k], 2);
    check(
        [&](auto y) {
          CHECK(ops.add_difference(y, a.data(), b.data()) == doctest::Approx(squares));
        },
        [&](double y, size_t k) { return y + a[k] - b[k]; });
    check([&](auto w) { ops.shrink(w, 0.5, 2); },
          [](double w, size_t) { return soft(w / 2, 2.0); });
    double total = 0;
    for (const double z : start) total += std::exp(z);
    check([&](auto z) { CHECK(ops.softmax(z) == doctest::Approx(std::log(total))); },
          [&](double z, size_t) { return std::exp(z) / total; });
  });
}

TEST_CASE("extreme scores saturate, and NaN is not hidden") {
  for_each_isa([] {
    const VectorOps<float>& ops = vector_ops<float>();
    const std::vector<float> ones(32, 1);
    std::vector<float> z(32, -1e20F);
    z[1] = INFINITY;
    z[2] = NAN;
    ops.logistic_deltas(z, nullptr, ones.data());
    CHECK((z[0] == 0 && z[1] == 1 && std::isnan(z[2])));

    z.assign(32, -INFINITY);
    z[5] = 1e20F;
    CHECK(ops.softmax(z) == 1e20F);
    CHECK((z[5] == 1 && std::reduce(z.begin(), z.end()) == 1));
  });
}

TEST_CASE("an instruction set that the CPU lacks is refused by name") {
  CHECK_ERROR(select_isa("avx9000"), "no instruction set 'avx9000'");
}

TEST_CASE_TEMPLATE("a step on pairs of examples matches plain loops", T, float, double) {
  for_each_width<T>([](const VectorOps<T>& ops, size_t width, Random& random) {
    constexpr size_t kMostRows = ExamplePair<T>::kMostRows;
    const size_t cols = round_up(width, ops.lanes());
    Operands<T> in(4, 2 * kMostRows, cols, random);
    const auto weights = random_array<T>({kMostRows + 1}, random, 0, 1).values;
    const std::vector<T> zeros(kMostRows);
    const auto labels = random_array<T>({2 * kMostRows}, random, 0, 1).values;
    const auto rates = random_array<T>({2 * kMostRows}, random, 0, 2).values;
    const auto some = [&] { return static_cast<uint32_t>(1 + random.below(kMostRows)); };
    const ExamplePair<T> pairs[] = {{{0, 1}, 0, kMostRows, {weights.data(), &weights[1]}},
                                    {{3, 0}, some(), some(), {&weights[1], weights.data()}},
                                    {{2, 2}, some(), some(), {weights.data(), zeros.data()}}};
    Array<T> change = in.x;
    const PairedStep<T> step{in.x.matrix(), change.matrix(), pairs, in.rows.data(),
                             labels.data(), rates.data(),    -0.5,  0.125};
    double total = 0;
    for (const ExamplePair<T>& pair : pairs) {
      for (size_t j = 0, entry = pair.first_row; j < pair.rows; ++j, ++entry) {
        const Numbers row(&in.spread[in.ids[entry] * cols],
                          &in.spread[in.ids[entry] * cols] + cols);
        for (const size_t e : {0, 1}) {
          const T* x = in.x.matrix()[pair.examples[e]];
          const double z = std::inner_product(x, x + cols, in.rows[entry], double{step.offset});
          const double delta = step.rate * pair.weights[e][j] * (labels[entry] - sigmoid(z));
          total += delta;
          for (size_t d = 0; d < cols; ++d) {
            in.sums[pair.examples[e] * cols + d] += delta * row[d];
            in.spread[in.ids[entry] * cols + d] += rates[entry] * delta * x[d];
          }
        }
      }
    }
    CHECK(ops.step_pairs(step) == doctest::Approx(total).epsilon(1e-4));
    CHECK(largest_error(change.values, in.sums) < kRounding<T>);
    CHECK(largest_error(in.table.values, in.spread) < kRounding<T>);
  });
}

}  // namespace wordkiln
