// wordkiln_kernels_benchmark: prints the GFLOPS of a loop that only multiplies and adds in
// registers, and then those of each product of a usual skip-gram block. Padding counts for nothing.

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <vector>

#include "wordkiln/kernels/vector_ops.h"

// Arrays cannot hold the vectors of SVE.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scripts/benchmarks/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

// Returns the operations done.
double multiply_and_add(float factor) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr size_t kChains = 12;
  constexpr size_t kSteps = 1000;
  const hn::ScalableTag<float> d;
  const auto factors = hn::Set(d, factor);
  hn::Vec<decltype(d)> chains[kChains];
  for (size_t c = 0; c < kChains; ++c) chains[c] = hn::Set(d, static_cast<float>(c));
  for (size_t step = 0; step < kSteps; ++step) {
#pragma GCC unroll 12
    for (auto& chain : chains) chain = hn::MulAdd(chain, factors, factors);
  }
  auto sum = hn::Zero(d);
  for (const auto& chain : chains) sum = hn::Add(sum, chain);
  return hn::GetLane(sum) > 0 ? 2.0 * kChains * kSteps * hn::Lanes(d) : 0;
}

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordkiln {
namespace {

HWY_EXPORT(multiply_and_add);

constexpr size_t kDim = 100;
constexpr size_t kExamples = 16;
constexpr size_t kTargets = 6;
constexpr size_t kSamples = 12;

// The best of many short tries, since other work on the machine can only slow one down.
void report(const char* name, double operations, const std::function<void()>& work) {
  constexpr size_t kTries = 300;
  constexpr size_t kCalls = 1000;
  double fastest = 0;
  for (size_t attempt = 0; attempt < kTries; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    for (size_t call = 0; call < kCalls; ++call) work();
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    fastest = std::max(fastest, operations * kCalls / time.count());
  }
  fmt::print("{}\t{}\n", name, fastest);
}

void report_products() {
  const VectorOps<float>& ops = vector_ops<float>();
  Matrix<float> table(kExamples + kTargets + kSamples, kDim);
  Matrix<float> hidden(kExamples, round_up(kDim, ops.lanes()));
  const MatrixView<float> x = hidden.view();
  std::vector<size_t> groups{0};
  std::vector<float*> targets;
  for (size_t i = 0; i < kExamples; ++i) {
    for (size_t t = 0; t < kTargets; ++t) targets.push_back(table[i + t]);
    groups.push_back(targets.size());
  }
  std::vector<float*> samples;
  for (size_t s = 0; s < kSamples; ++s) samples.push_back(table[kExamples + kTargets + s]);
  Matrix<float> storage(1, kSamples * kExamples);
  const MatrixView<float> z{storage[0], kSamples, kExamples};

  const double dense = 2.0 * kDim * kExamples * kSamples;
  report("Negatives: scores", dense, [&] { ops.dot_shared(x, samples.data(), z); });
  report("Negatives: input gradient", dense, [&] { ops.sum_shared(x, samples.data(), z); });
  report("Negatives: update", dense, [&] { ops.spread_shared(x, samples.data(), z); });
  const double sparse = 2.0 * kDim * kExamples * kTargets;
  report("Targets: scores", sparse, [&] { ops.dot_groups(x, groups, targets.data(), z.data); });
  report("Targets: input gradient", sparse,
         [&] { ops.combine_groups(x, groups, targets.data(), z.data); });
  report("Targets: update", sparse, [&] { ops.spread_groups(x, groups, targets.data(), z.data); });
}

}  // namespace
}  // namespace wordkiln

int main() try {
  using namespace wordkiln;
  const auto peak = [] { return HWY_DYNAMIC_DISPATCH(multiply_and_add)(0.5F); };
  report("Peak: multiply-adds in registers", peak(), peak);
  report_products();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
#endif
