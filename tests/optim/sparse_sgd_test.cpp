#include "wordkiln/optim/sparse_sgd.h"

#include <doctest/doctest.h>
#include <sys/mman.h>

#include "tests/support/arrays.h"
#include "tests/support/dense_sgd.h"
#include "tests/support/isas.h"
#include "wordkiln/optim/combined_change.h"

namespace wordkiln {
namespace {

constexpr uint32_t kFirstRow[] = {0};

// Trains a table lazily and densely, on gradients that depend on the rows as read.
template <class T>
void check_lazy_equals_dense(const Schedule& schedule, double l1, double l2, Random& random) {
  constexpr size_t kRows = 12;
  const size_t cols = 1 + random.below(19);
  auto table = random_array<T>({kRows, cols}, random);
  Numbers dense = numbers(table.values);
  std::vector<uint64_t> stamps(kRows);
  const SparseSgd<T> sgd(table.matrix(), stamps, schedule);
  const uint64_t steps = schedule.last_step();
  for (uint64_t step = 0; step < steps; ++step) {
    RowList<T> gradient{kRows, cols};
    Numbers dense_gradient(dense.size());
    for (size_t touches = random.below(3); touches > 0; --touches) {
      const uint32_t id[] = {static_cast<uint32_t>(random.below(1 + random.below(kRows)))};
      sgd.catch_up(id, step);
      gradient.ids.push_back(id[0]);
      for (size_t at = id[0] * cols; at < (id[0] + 1) * cols; ++at) {
        const float target = random.symmetric(1);
        gradient.values.push_back(table.values[at] - target);
        dense_gradient[at] += dense[at] - target;
      }
    }
    sgd.apply(gradient, step);
    for (size_t at = 0; at < dense.size(); ++at) {
      dense[at] = oracle::dense_step(dense[at], dense_gradient[at], schedule.rate(step), l1, l2);
    }
    if (random.below(50) == 0) sgd.catch_up_all(step + 1);
  }
  sgd.catch_up_all(steps);
  CHECK(largest_error(table.values, dense) < kRounding<T>);
}

}  // namespace

TEST_CASE_TEMPLATE("lazy decay gives the worked example", T, float, double) {
  struct Example {
    double l1, l2;
    Numbers read, stepped, last;
  };
  for (const Example& example :
       {Example{0.1, 0, {0.88, 0}, {0.76, 0.18}, {0.75, 0.17}},
        Example{0, 0.2, {0.794105, -0.079410}, {0.667408, 0.115951}, {0.654322, 0.113678}},
        Example{0.1, 0.2, {0.691157, 0}, {0.549189, 0.173077}, {0.528617, 0.159879}}}) {
    const Schedule schedule({0.5, 0.4, 0.3, 0.2, 0.1}, example.l1, example.l2);
    auto row = array_of<T>({1, 2}, {1, -0.1});
    uint64_t stamp[] = {0};
    const SparseSgd<T> sgd(row.matrix(), stamp, schedule);
    sgd.catch_up(kFirstRow, 3);
    CHECK(largest_error(row.values, example.read) < kSixDecimals);
    sgd.apply({1, 2, {0}, {0.5, -1}}, 3);
    CHECK(largest_error(row.values, example.stepped) < kSixDecimals);
    sgd.catch_up_all(5);
    sgd.catch_up_all(5);
    CHECK(largest_error(row.values, example.last) < kSixDecimals);
  }
  const auto totals = Schedule({0.5, 0.4, 0.3, 0.2, 0.1}, 0.1, 0.2).totals(3);
  CHECK(largest_error(Numbers{totals.log_divisor, totals.threshold}, {0.230540, 0.102948}) <
        kSixDecimals);
}

TEST_CASE("missed steps compound, and are not summed") {
  const Schedule schedule(Numbers(1000, 0.1), 0, 0.01);
  CHECK(schedule.decay_since(0, schedule.totals(1000)).scale == doctest::Approx(0.368063));
}

TEST_CASE_TEMPLATE("lazy decay equals the dense update on random schedules", T, float, double) {
  for_each_isa([] {
    Random random(2);
    for (int trial = 0; trial < 16; ++trial) {
      const double l1 = trial % 2 == 0 ? 0 : 0.02 * random.uniform();
      const double l2 = trial % 4 < 2 ? 0 : std::pow(10, -4 * random.uniform());
      const unsigned stretch_bits = random.below(4);
      Numbers rates(160 >> stretch_bits);
      for (double& rate : rates) rate = random.below(8) == 0 ? 0 : 0.4 * random.uniform();
      check_lazy_equals_dense<T>(Schedule(rates, l1, l2, stretch_bits), l1, l2, random);
    }
  });
}

TEST_CASE("a row touched at steps 1 and 100 of 200 equals the dense update") {
  const Schedule schedule = Schedule::linear(0.1, 200, 0.01, 0.05);
  double weight = 1;
  double dense = 1;
  uint64_t stamp[] = {0};
  const SparseSgd<double> sgd({&weight, 1, 1}, stamp, schedule);
  for (uint64_t step = 0; step < 200; ++step) {
    const double gradient = step == 1 || step == 100 ? -2 : 0;
    if (gradient != 0) sgd.apply({1, 1, {0}, {gradient}}, step);
    dense = oracle::dense_step(dense, gradient, 0.1 * (1 - step / 200.0), 0.01, 0.05);
  }
  sgd.catch_up_all(200);
  CHECK(weight == doctest::Approx(dense).epsilon(1e-12));
}

TEST_CASE("a stamp never moves back, and steps count past 2^32") {
  constexpr uint64_t kSteps = uint64_t{1} << 40;
  const Schedule schedule = Schedule::linear(0.5, kSteps, 0, 4.0 / kSteps);
  double weight = 1;
  uint64_t stamp[] = {0};
  const SparseSgd<double> sgd({&weight, 1, 1}, stamp, schedule);
  for (const uint64_t step : {kSteps / 2, kSteps / 4, kSteps, kSteps / 2}) {
    sgd.catch_up(kFirstRow, step);
  }
  CHECK(stamp[0] == kSteps);
  CHECK(weight == doctest::Approx(std::exp(-1)).epsilon(2e-3));  // the mean rate is 0.25
}

TEST_CASE("the last row of a table of more than 2^32 floats is the one that changes") {
  constexpr size_t kCols = 1 << 16;
  constexpr uint32_t kLast[] = {kCols};
  constexpr size_t kBytes = (kCols + 1) * kCols * sizeof(float);
  void* untouched = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(untouched != MAP_FAILED);
  auto* weights = static_cast<float*>(untouched);
  weights[0] = weights[kCols * kCols] = 1;
  const Schedule schedule({0.5}, 1, 0);
  std::vector<uint64_t> stamps(kCols + 1);
  SparseSgd<float>({weights, kCols + 1, kCols}, stamps, schedule).catch_up(kLast, 1);
  CHECK(weights[0] == 1);
  CHECK(weights[kCols * kCols] == 0.5);
  munmap(untouched, kBytes);
}

TEST_CASE("the updater refuses wrong arguments before it changes anything") {
  const Schedule schedule({0.5, 0.5}, 0, 1);
  auto table = array_of<float>({2, 1}, {1, 2});
  std::vector<uint64_t> stamps(3);
  CHECK_ERROR(SparseSgd<float>(table.matrix(), stamps, schedule), "3 stamps for a table of 2");
  stamps.resize(2);
  const SparseSgd<float> sgd(table.matrix(), stamps, schedule);
  CHECK_ERROR(sgd.catch_up(std::vector<uint32_t>{0, 2}, 1), "row 2 is outside [0, 2)");
  CHECK_ERROR(sgd.catch_up_all(3), "step 3");
  CHECK_ERROR(sgd.apply({2, 2, {0}, {1, 1}}, 0), "2 x 2 gradient");
  CHECK_ERROR(sgd.apply({2, 1, {}, {}}, UINT64_MAX), "step");
  CHECK_ERROR(Schedule({-1}, 0, 0), "a rate is -1");
  CHECK(table.values == std::vector<float>{1, 2});
}

TEST_CASE("workers' changes are averaged where equal and summed where orthogonal") {
  CombinedChange combined(2);
  const auto combine = [&](const std::vector<std::vector<float>>& changes) {
    std::vector<float> row(2);
    for (const auto& change : changes) combined.add(change.data());
    combined.apply_to(row.data());
    return row;
  };
  CHECK(combine({{1, 2}, {1, 2}, {1, 2}, {1, 2}}) == std::vector<float>{1, 2});
  CHECK(combine({{3, 0}, {0, 4}}) == std::vector<float>{3, 4});
  CHECK(combine({{1, 0}, {-1, 0}}) == std::vector<float>{0, 0});
}

}  // namespace wordkiln
