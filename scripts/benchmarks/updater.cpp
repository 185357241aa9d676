// wordkiln_updater_benchmark ROWS: prints the microseconds that one step of the updater takes on a
// table of that many rows: lazy with 10,000 of them in use, lazy with all in use, and dense.

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <vector>

#include "wordkiln/base/random.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/optim/shared_rows.h"

namespace wordkiln {
namespace {

constexpr size_t kCols = 128;
constexpr size_t kTouched = 64;
constexpr size_t kRowsInUse = 10'000;
constexpr double kRate = 0.05;
constexpr double kStrength = 1e-6;

double microseconds_a_step(size_t rows, size_t rows_in_use, bool dense) {
  const uint64_t steps = dense ? divide_up(20'000'000, rows) : 200'000;
  Matrix<float> table(rows, kCols);
  for (size_t id = 0; id < rows; ++id) std::fill_n(table[id], kCols, 1.0F);
  std::vector<uint64_t> stamps(dense ? 0 : rows);
  const Schedule schedule = Schedule::linear(kRate, steps, kStrength, kStrength);
  SharedRows access(SparseSgd<float>(table.view(), stamps, schedule), {});

  const VectorOps<float>& ops = vector_ops<float>();
  const std::vector<float> gradient(kCols, 1e-3F);
  std::vector<uint32_t> ids;
  std::vector<uint32_t> next(kTouched);
  std::vector<float*> fetched;
  PrefetchQueue queue;
  Random random(1);
  const auto start = std::chrono::steady_clock::now();
  for (uint64_t step = 0; step < steps; ++step) {
    // As in training, a step's rows are requested while the one before it runs.
    ids = next;
    for (uint32_t& id : next) id = random.below(rows_in_use);
    access.prefetch(next, queue);
    access.fetch(ids, step, fetched);
    const auto rate = static_cast<float>(schedule.rate(step));
    for (float* row : fetched) {
      queue.issue_some();
      ops.add_scaled({row, kCols}, -rate, gradient.data());
    }
    queue.issue_rest();
    if (dense) ops.shrink({table[0], rows * kCols}, 1 / (1 + rate * kStrength), rate * kStrength);
  }
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  return time.count() / static_cast<double>(steps);
}

}  // namespace
}  // namespace wordkiln

int main(int argc, char** argv) try {
  using namespace wordkiln;
  const size_t rows = argc == 2 ? parse_number<uint32_t>(argv[1]).value_or(0) : 0;
  if (rows < kRowsInUse) {
    std::fputs("usage: wordkiln_updater_benchmark ROWS (10000 or more)\n", stderr);
    return 2;
  }
  fmt::print("{} {} {}\n", microseconds_a_step(rows, kRowsInUse, false),
             microseconds_a_step(rows, rows, false), microseconds_a_step(rows, rows, true));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
