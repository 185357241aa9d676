// Dense products between a block's examples and the rows that they share, in register tiles. At
// these sizes a BLAS call would spend longer packing its operands than multiplying them.
#if defined(WORDKILN_SIMD_SHARED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDKILN_SIMD_SHARED_ROWS
#undef WORDKILN_SIMD_SHARED_ROWS
#else
#define WORDKILN_SIMD_SHARED_ROWS
#endif

#include <algorithm>
#include <vector>

#include "wordkiln/kernels/simd/panels-inl.h"
#include "wordkiln/kernels/vector_ops.h"

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

#if HWY_TARGET != HWY_SCALAR
// Four floats from `first`, then from the rows 4, 8 and 12 below it, as far as the vector reaches.
template <class D>
HWY_INLINE hn::Vec<D> load_stacked(D d, const float* first, size_t stride) {
  if constexpr (kLanes<D> == 4) {
    return hn::LoadU(d, first);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_stacked(half, first + kLanes<D> / 2 * stride, stride),
                       load_stacked(half, first, stride));
  }
}

// Turns four columns of a vector's worth of rows into four vectors.
HWY_INLINE void transpose_four(const float* from, size_t from_stride, float* to, size_t to_stride) {
  const Full<float> d;
  const hn::Repartition<uint64_t, Full<float>> pairs;
  const auto row0 = load_stacked(d, from, from_stride);
  const auto row1 = load_stacked(d, from + from_stride, from_stride);
  const auto row2 = load_stacked(d, from + 2 * from_stride, from_stride);
  const auto row3 = load_stacked(d, from + 3 * from_stride, from_stride);
  const auto low01 = hn::BitCast(pairs, hn::InterleaveLower(d, row0, row1));
  const auto low23 = hn::BitCast(pairs, hn::InterleaveLower(d, row2, row3));
  const auto high01 = hn::BitCast(pairs, hn::InterleaveUpper(d, row0, row1));
  const auto high23 = hn::BitCast(pairs, hn::InterleaveUpper(d, row2, row3));
  hn::StoreU(hn::BitCast(d, hn::InterleaveLower(pairs, low01, low23)), d, to);
  hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(pairs, low01, low23)), d, to + to_stride);
  hn::StoreU(hn::BitCast(d, hn::InterleaveLower(pairs, high01, high23)), d, to + 2 * to_stride);
  hn::StoreU(hn::BitCast(d, hn::InterleaveUpper(pairs, high01, high23)), d, to + 3 * to_stride);
}
#endif

// strip[k][i] = x[i][k], and 0 for each i past x's rows.
template <class T>
void transpose(MatrixView<const T> x, MatrixView<T> strip) {
  constexpr size_t kStep = kLanes<Full<T>>;
  for (size_t first = 0; first < strip.cols; first += kStep) {
    size_t k = 0;
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<T, float>) {
      for (; first + kStep <= x.rows && k + 4 <= x.cols; k += 4) {
        transpose_four(x[first] + k, x.stride, strip[k] + first, strip.stride);
      }
    }
#endif
    for (; k < x.cols; ++k) {
      hn::StoreU(hn::Zero(Full<T>()), Full<T>(), strip[k] + first);
      for (size_t i = first; i < std::min(first + kStep, x.rows); ++i) strip[k][i] = x[i][k];
    }
  }
}

// Scores a strip of examples against up to kRows rows.
template <size_t kRows, size_t kVectors, class T>
HWY_NOINLINE void score_tile(MatrixView<const T> strip, const T* const* rows, MatrixView<T> z,
                             PrefetchQueue* ahead) {
  constexpr size_t kStep = kLanes<Full<T>>;
  constexpr size_t kColumnsPerPrefetch = 32;
  constexpr size_t kWidth = kVectors * kStep;
  const Full<T> d;
  // A short tile repeats its last row, which costs less than code for each height.
  const T* tile[kRows];
  hn::Vec<Full<T>> sums[kRows][kVectors];
  WORDKILN_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    tile[r] = rows[std::min(r, z.rows - 1)];
    WORDKILN_UNROLL
    for (size_t v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(d);
  }
  for (size_t k = 0; k < strip.rows;) {
    if (ahead != nullptr) ahead->issue_some();
    for (const size_t end = std::min(k + kColumnsPerPrefetch, strip.rows); k < end; ++k) {
      WORDKILN_UNROLL
      for (size_t r = 0; r < kRows; ++r) {
        const auto weight = hn::Set(d, tile[r][k]);
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
          const auto examples = hn::Load(d, strip.data + k * kWidth + v * kStep);
          sums[r][v] = hn::MulAdd(weight, examples, sums[r][v]);
        }
      }
    }
  }
  HWY_ALIGN T ragged[kRows][kWidth];
  const bool whole = z.cols == kWidth && z.rows == kRows;
  WORDKILN_UNROLL
  for (size_t r = 0; r < kRows; ++r) {
    T* to = whole ? z[r] : ragged[r];
    WORDKILN_UNROLL
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(sums[r][v], d, to + v * kStep);
  }
  if (!whole) copy_rows<T>({ragged[0], z.rows, z.cols, kWidth}, z);
}

// Scores up to kVectors vectors' worth of examples against every shared row.
template <size_t kVectors, class T>
void score_strip(MatrixView<const T> x, const T* const* rows, MatrixView<T> z,
                 PrefetchQueue* ahead) {
  // Twelve sums fill AVX2's registers, and eight are the fewest that hide the latency.
  constexpr size_t kTall = 12 / kVectors;
  constexpr size_t kShort = 8 / kVectors;
  constexpr size_t kWidth = kVectors * kLanes<Full<T>>;
  thread_local Matrix<T> scratch;
  if (scratch.cols() < x.cols * kWidth) scratch = Matrix<T>(1, x.cols * kWidth);
  const MatrixView<T> strip{scratch[0], x.cols, kWidth};
  transpose(x, strip);

  for (size_t first = 0, height = 0; first < z.rows; first += height) {
    const size_t left = z.rows - first;
    height = std::min(left, left > kTall && left <= 2 * kShort ? kShort : kTall);
    const auto score =
        height > kShort ? score_tile<kTall, kVectors, T> : score_tile<kShort, kVectors, T>;
    score(strip, rows + first, z.slice(first, height), ahead);
  }
}

template <class T>
void score_shared(MatrixView<const T> x, const T* const* rows, MatrixView<T> z,
                  PrefetchQueue* ahead) {
  constexpr size_t kStep = kLanes<Full<T>>;
  for (size_t first = 0; first < x.rows; first += 2 * kStep) {
    const size_t count = std::min(2 * kStep, x.rows - first);
    const MatrixView<T> columns{z.data + first, z.rows, count, z.stride};
    if (count > kStep) {
      score_strip<2>(x.slice(first, count), rows, columns, ahead);
    } else {
      score_strip<1>(x.slice(first, count), rows, columns, ahead);
    }
  }
}

// A matrix with both strides free, so that one kernel reads it plain or transposed.
template <class T>
struct Weights {
  const T* data;
  size_t rows;
  size_t cols;
  size_t row_stride;
  size_t col_stride;
};

// targets[r] += scales[r] * sum over k of weights(r, k) * sources[k]. Targets and sources give a
// row's pointer for an index, and null `scales` are all 1.
template <class T, class Targets, class Sources>
struct AddProduct {
  static constexpr size_t kWidest = HWY_TARGET == HWY_AVX3 ? 4 : 3;
  static constexpr size_t kRows = 4;
  Targets targets;
  Weights<T> weights;
  Sources sources;
  PrefetchQueue* ahead;
  const T* scales = nullptr;

  template <size_t kVectors, class D>
  HWY_NOINLINE void run(D d, size_t column) const {
    const auto [to, factors, from, queue, gains] = *this;  // copies that no store can alias
    for (size_t first = 0; first < factors.rows; first += kRows) {
      if (queue != nullptr) queue->issue_some();
      const T* tile[kRows];
      hn::Vec<D> sums[kRows][kVectors];
      WORDKILN_UNROLL
      for (size_t r = 0; r < kRows; ++r) {
        tile[r] = factors.data + std::min(first + r, factors.rows - 1) * factors.row_stride;
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) sums[r][v] = hn::Zero(d);
      }
      for (size_t k = 0; k < factors.cols; ++k) {
        const T* source = panel_of(from[k], column);
        WORDKILN_UNROLL
        for (size_t r = 0; r < kRows; ++r) {
          const auto factor = hn::Set(d, tile[r][k * factors.col_stride]);
          WORDKILN_UNROLL
          for (size_t v = 0; v < kVectors; ++v) {
            sums[r][v] = hn::MulAdd(factor, hn::LoadU(d, source + v * kLanes<D>), sums[r][v]);
          }
        }
      }
      // One row at a time, because two of them may be the same row.
      WORDKILN_UNROLL
      for (size_t r = 0; r < kRows; ++r) {
        if (first + r >= factors.rows) break;
        const auto gain = hn::Set(d, gains == nullptr ? T{1} : gains[first + r]);
        T* target = panel_of(to[first + r], column);
        WORDKILN_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
          T* at = target + v * kLanes<D>;
          hn::StoreU(hn::MulAdd(gain, sums[r][v], hn::LoadU(d, at)), d, at);
        }
      }
    }
  }
};

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
