// Products between examples and their own groups of rows. An example's panel stays in registers
// while its rows stream past, so each multiply-add needs one load.
#if defined(WORDKILN_SIMD_GROUPED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDKILN_SIMD_GROUPED_ROWS
#undef WORDKILN_SIMD_GROUPED_ROWS
#else
#define WORDKILN_SIMD_GROUPED_ROWS
#endif

#include "wordkiln/kernels/simd/panels-inl.h"
#include "wordkiln/kernels/vector_ops.h"

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

// AVX2 has 16 registers, and these kernels need three beside the panel.
inline constexpr size_t kGroupPanel = HWY_TARGET == HWY_AVX2 ? 13 : 8;

template <class T>
struct DotGroups {
  static constexpr size_t kWidest = kGroupPanel;
  MatrixView<const T> x;
  Offsets groups;
  const T* const* rows;
  T* z;
  PrefetchQueue* ahead;

  template <size_t kVectors, class D>
  HWY_NOINLINE void run(D d, size_t column) const {
    const auto [examples, offsets, sources, sums, queue] = *this;  // copies that no store can alias
    for (size_t i = 0; i < examples.rows; ++i) {
      if (queue != nullptr) queue->issue_some();
      hn::Vec<D> panel[kVectors];
      load_panel(d, panel_of(examples[i], column), panel);
      for (size_t e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
        const T* row = panel_of(sources[e], column);
        hn::Vec<D> halves[2] = {hn::Zero(d), hn::Zero(d)};
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
          halves[v % 2] = hn::MulAdd(panel[v], hn::LoadU(d, row + v * kLanes<D>), halves[v % 2]);
        }
        const T sum = sum_of_lanes(d, hn::Add(halves[0], halves[1]));
        sums[e] = column == 0 ? sum : sums[e] + sum;
      }
    }
  }
};

// A weight is one number, or a row of them that applies element by element.
template <class D>
HWY_INLINE hn::Vec<D> weight_at(D d, hn::TFromD<D> weight, size_t /*column*/) {
  return hn::Set(d, weight);
}
template <class D>
HWY_INLINE hn::Vec<D> weight_at(D d, const hn::TFromD<D>* weights, size_t column) {
  return hn::LoadU(d, weights + column);
}

template <class T, class Weight = T>
struct SumGroups {
  static constexpr size_t kWidest = kGroupPanel;
  MatrixView<T> out;
  Offsets groups;
  const T* const* rows;
  const Weight* weights;
  PrefetchQueue* ahead;
  bool adds;

  template <size_t kVectors, class D>
  HWY_NOINLINE void run(D d, size_t column) const {
    const auto [sums, offsets, sources, factors, queue, keeps] = *this;
    for (size_t i = 0; i < sums.rows; ++i) {
      T* sum = panel_of(sums[i], column);
      if (queue != nullptr) queue->issue_some();
      hn::Vec<D> panel[kVectors];
      WORDKILN_UNROLL
      for (size_t v = 0; v < kVectors; ++v) panel[v] = hn::Zero(d);
      if (keeps) load_panel(d, sum, panel);
      for (size_t e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
        const T* row = panel_of(sources[e], column);
        const Weight weight = factors[e];
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
          const auto factor = weight_at(d, weight, column + v * kLanes<D>);
          panel[v] = hn::MulAdd(factor, hn::LoadU(d, row + v * kLanes<D>), panel[v]);
        }
      }
      store_panel(d, panel, sum);
    }
  }
};

template <class T, class Weight = T>
struct SpreadGroups {
  static constexpr size_t kWidest = kGroupPanel;
  MatrixView<const T> x;
  Offsets groups;
  T* const* rows;
  const Weight* weights;
  PrefetchQueue* ahead;

  template <size_t kVectors, class D>
  HWY_NOINLINE void run(D d, size_t column) const {
    const auto [examples, offsets, targets, factors, queue] = *this;
    for (size_t i = 0; i < examples.rows; ++i) {
      if (queue != nullptr) queue->issue_some();
      hn::Vec<D> panel[kVectors];
      load_panel(d, panel_of(examples[i], column), panel);
      for (size_t e = offsets[i], end = offsets[i + 1]; e < end; ++e) {
        T* row = panel_of(targets[e], column);
        const Weight weight = factors[e];
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
          const auto factor = weight_at(d, weight, column + v * kLanes<D>);
          T* at = row + v * kLanes<D>;
          hn::StoreU(hn::MulAdd(factor, panel[v], hn::LoadU(d, at)), d, at);
        }
      }
    }
  }
};

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
