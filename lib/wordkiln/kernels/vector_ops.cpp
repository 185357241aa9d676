// Compiles the *-inl.h files once for each instruction set, and chooses among them at run time.
#include "wordkiln/kernels/vector_ops.h"

#include <strings.h>

#include <cstdlib>

#include "wordkiln/base/error.h"

// The register tiles are arrays of vectors, which SVE's sizeless types cannot form. The other two
// sets would only lengthen the build.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_SSSE3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "wordkiln/kernels/vector_ops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "wordkiln/kernels/simd/elementwise-inl.h"
#include "wordkiln/kernels/simd/grouped_rows-inl.h"
#include "wordkiln/kernels/simd/paired_rows-inl.h"
#include "wordkiln/kernels/simd/shared_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

template <class T>
class TargetOps final : public VectorOps<T> {
 public:
  using In = MatrixView<const T>;
  using Out = MatrixView<T>;

  size_t lanes() const override { return kLanes<Full<T>>; }

  void dot_groups(In x, Offsets groups, const T* const* rows, T* z,
                  PrefetchQueue* ahead) const override {
    if (x.cols == 0) std::fill(z + groups.front(), z + groups[x.rows], T{});
    for_each_panel<T>(x.cols, DotGroups<T>{x, groups, rows, z, ahead});
  }
  void sum_groups(Out out, Offsets groups, const T* const* rows, const T* weights,
                  PrefetchQueue* ahead) const override {
    for_each_panel<T>(out.cols, SumGroups<T>{out, groups, rows, weights, ahead, true});
  }
  void combine_groups(Out out, Offsets groups, const T* const* rows, const T* weights,
                      PrefetchQueue* ahead) const override {
    for_each_panel<T>(out.cols, SumGroups<T>{out, groups, rows, weights, ahead, false});
  }
  void spread_groups(In x, Offsets groups, T* const* rows, const T* weights,
                     PrefetchQueue* ahead) const override {
    for_each_panel<T>(x.cols, SpreadGroups<T>{x, groups, rows, weights, ahead});
  }
  void combine_groups(Out out, Offsets groups, const T* const* rows, const T* const* weights,
                      PrefetchQueue* ahead) const override {
    for_each_panel<T>(out.cols, SumGroups<T, const T*>{out, groups, rows, weights, ahead, false});
  }
  void spread_groups(In x, Offsets groups, T* const* rows, const T* const* weights,
                     PrefetchQueue* ahead) const override {
    for_each_panel<T>(x.cols, SpreadGroups<T, const T*>{x, groups, rows, weights, ahead});
  }

  void dot_shared(In x, const T* const* rows, Out z, PrefetchQueue* ahead) const override {
    score_shared(x, rows, z, ahead);
  }
  void sum_shared(Out out, const T* const* rows, In weights, PrefetchQueue* ahead) const override {
    const Weights<T> by_example{weights.data, weights.cols, weights.rows, 1, weights.stride};
    for_each_panel<T>(out.cols, AddProduct<T, Out, const T* const*>{out, by_example, rows, ahead});
  }
  void spread_shared(In x, T* const* rows, In weights, PrefetchQueue* ahead,
                     const T* scales) const override {
    const Weights<T> by_row{weights.data, weights.rows, weights.cols, weights.stride, 1};
    for_each_panel<T>(x.cols, AddProduct<T, T* const*, In>{rows, by_row, x, ahead, scales});
  }

  T step_pairs(const PairedStep<T>& step, PrefetchQueue* ahead) const override {
    return step_on_pairs(step, ahead);
  }

  void logistic_deltas(std::span<T> z, const T* targets, const T* weights) const override {
    for_each_vector<T>(z.size(), LogisticDeltas<T>{z.data(), targets, weights});
  }
  void sigmoid_columns(Out z, T offset, const T* weights) const override {
    for_each_vector<T>(z.cols, SigmoidColumns<T>{z, offset, weights});
  }
  T softmax(std::span<T> z) const override { return softmax_in_place(z); }
  void softmax_columns(Out z, T* log_sums) const override {
    for_each_vector<T>(z.cols, SoftmaxColumns<T>{z, log_sums});
  }

  T dot(std::span<const T> a, const T* b) const override {
    const size_t one_row[] = {0, 1};
    T product = 0;
    dot_groups({a.data(), 1, a.size()}, one_row, &b, &product, nullptr);
    return product;
  }
  void add_scaled(std::span<T> y, T scale, const T* x) const override {
    for_each_vector<T>(y.size(), AddScaled<T>{y.data(), scale, x});
  }
  void multiply(std::span<T> y, const T* x) const override {
    for_each_vector<T>(y.size(), Multiply<T>{y.data(), x});
  }
  T add_difference(std::span<T> y, const T* a, const T* b) const override {
    return add_and_measure_difference(y, a, b);
  }
  void shrink(std::span<T> w, T scale, T threshold) const override {
    if (threshold == 0) {
      for_each_vector<T>(w.size(), Scale<T>{w.data(), scale});
    } else {
      for_each_vector<T>(w.size(), Shrink<T>{w.data(), scale, threshold});
    }
  }
};

std::pair<const VectorOps<float>*, const VectorOps<double>*> target_ops() {
  static constexpr TargetOps<float> kFloats;
  static constexpr TargetOps<double> kDoubles;
  return {&kFloats, &kDoubles};
}

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wordkiln {
namespace {

HWY_EXPORT(target_ops);

struct Isa {
  std::string name;
  std::pair<const VectorOps<float>*, const VectorOps<double>*> ops;
};

std::string isa_name(int64_t target) {
  if (target == HWY_AVX3) return "avx512";
  if (target == HWY_SCALAR || target == HWY_EMU128) return "scalar";
  std::string name = hwy::TargetName(target);
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  return name;
}

const std::vector<Isa>& isas() {
  static const std::vector<Isa> all = [] {
    std::vector<Isa> found;
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
      hwy::GetChosenTarget().Update(target);
      found.push_back({isa_name(target), HWY_DYNAMIC_DISPATCH(target_ops)()});
    }
    return found;
  }();
  return all;
}

const Isa& isa_named(const std::string& name) {
  std::string choices;
  for (const Isa& isa : isas()) {
    if (strcasecmp(isa.name.c_str(), name.c_str()) == 0) return isa;
    choices += (choices.empty() ? "" : ", ") + isa.name;
  }
  throw UsageError("WORDKILN_ISA: this CPU has no instruction set {}; use one of {}", quote(name),
                   choices);
}

const Isa*& chosen_isa() {
  static const Isa* chosen = [] {
    const char* forced = std::getenv("WORDKILN_ISA");
    return forced != nullptr && *forced != '\0' ? &isa_named(forced) : &isas().front();
  }();
  return chosen;
}

}  // namespace

template <class T>
const VectorOps<T>& vector_ops() {
  return *std::get<const VectorOps<T>*>(chosen_isa()->ops);
}
template const VectorOps<float>& vector_ops();
template const VectorOps<double>& vector_ops();

std::vector<std::string> supported_isas() {
  std::vector<std::string> names;
  for (const Isa& isa : isas()) names.push_back(isa.name);
  return names;
}

std::string current_isa() { return chosen_isa()->name; }

void select_isa(std::string_view name) { chosen_isa() = &isa_named(std::string(name)); }

}  // namespace wordkiln
#endif
