// Walks a row in pieces that fit the registers of one instruction set.
#if defined(WORDKILN_SIMD_PANELS) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDKILN_SIMD_PANELS
#undef WORDKILN_SIMD_PANELS
#else
#define WORDKILN_SIMD_PANELS
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <type_traits>

#include "wordkiln/base/memory.h"

// An array of vectors lives in registers only if every loop over it is unrolled.
#undef WORDKILN_UNROLL
#define WORDKILN_UNROLL _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Full = hn::ScalableTag<T>;
template <class D>
inline constexpr size_t kLanes = hn::MaxLanes(D());

// row + column, hidden from the optimiser. GCC would otherwise keep `column` plus each vector's
// offset in a register of its own, and spill most of them.
template <class T>
HWY_INLINE T* panel_of(T* row, size_t column) {
  row += column;
  asm("" : "+r"(row));
  return row;
}

// GCC would otherwise load the vector again for each instruction that uses it.
template <class D>
HWY_INLINE hn::Vec<D> load_once(D d, const hn::TFromD<D>* from) {
  auto vector = hn::LoadU(d, from);
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_AVX3
  asm("" : "+v"(vector.raw));
#endif
  return vector;
}

template <size_t kVectors, class D>
HWY_INLINE void load_panel(D d, const hn::TFromD<D>* from, hn::Vec<D> (&panel)[kVectors]) {
  WORDKILN_UNROLL
  for (size_t v = 0; v < kVectors; ++v) panel[v] = hn::LoadU(d, from + v * kLanes<D>);
}

template <size_t kVectors, class D>
HWY_INLINE void store_panel(D d, const hn::Vec<D> (&panel)[kVectors], hn::TFromD<D>* to) {
  WORDKILN_UNROLL
  for (size_t v = 0; v < kVectors; ++v) hn::StoreU(panel[v], d, to + v * kLanes<D>);
}

// sums += factor * panel
template <size_t kVectors, class D>
HWY_INLINE void add_multiple(D d, hn::TFromD<D> factor, const hn::Vec<D> (&panel)[kVectors],
                             hn::Vec<D> (&sums)[kVectors]) {
  WORDKILN_UNROLL
  for (size_t v = 0; v < kVectors; ++v) sums[v] = hn::MulAdd(hn::Set(d, factor), panel[v], sums[v]);
}

// Halving first needs fewer instructions than Highway's SumOfLanes, which fills every lane.
template <class D>
HWY_INLINE hn::TFromD<D> sum_of_lanes(D d, hn::Vec<D> vector) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(hn::TFromD<D>) * kLanes < D >> 16) {
    const hn::Half<D> half;
    return sum_of_lanes(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
#endif
  return hn::GetLane(hn::SumOfLanes(d, vector));
}

// Calls kernel(tag, at) for each whole vector of `size` elements, then for smaller pieces.
template <class T, class Kernel>
HWY_INLINE void for_each_vector(size_t size, const Kernel kernel) {
  size_t at = 0;
  for (; at + kLanes<Full<T>> <= size; at += kLanes<Full<T>>) kernel(Full<T>(), at);
  if constexpr (4 < kLanes<Full<T>>) {
    for (; at + 4 <= size; at += 4) kernel(hn::CappedTag<T, 4>(), at);
  }
  for (; at < size; ++at) kernel(hn::CappedTag<T, 1>(), at);
}

template <class T, size_t kVectors, class Kernel>
HWY_INLINE void run_panel(size_t vectors, size_t column, const Kernel& kernel) {
  if constexpr (kVectors > 1) {
    if (vectors < kVectors) return run_panel<T, kVectors - 1>(vectors, column, kernel);
  }
  kernel.template run<kVectors>(Full<T>(), column);
}

// Cuts `cols` columns into panels of nearly equal width, each at most Kernel::kWidest vectors, and
// calls kernel.run<vectors>(tag, first column) for each.
template <class T, class Kernel>
void for_each_panel(size_t cols, const Kernel& kernel) {
  // Wide panels are much code, which only float on a CPU with wide vectors repays.
  constexpr size_t kWidest = std::is_same_v<T, float> && kLanes < Full < T >>> 1
                                 ? HWY_MIN(Kernel::kWidest, 2 * kLanes<Full<T>>)
                                 : 2;
  size_t vectors = cols / kLanes<Full<T>>;
  size_t column = 0;
  for (size_t panels = divide_up(vectors, kWidest); panels > 0; --panels) {
    const size_t width = panels == 1 ? vectors : divide_up(vectors, panels);
    run_panel<T, kWidest>(width, column, kernel);
    vectors -= width;
    column += width * kLanes<Full<T>>;
  }
  if constexpr (4 < kLanes<Full<T>>) {
    for (; column + 4 <= cols; column += 4) kernel.template run<1>(hn::CappedTag<T, 4>(), column);
  }
  for (; column < cols; ++column) kernel.template run<1>(hn::CappedTag<T, 1>(), column);
}

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
