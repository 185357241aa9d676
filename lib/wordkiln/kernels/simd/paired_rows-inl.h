// Small dense products between a pair of examples and the rows that both meet: their window, or a
// path through a tree. Two examples cannot fill a vector's lanes, so the tiles run along the rows.
#if defined(WORDKILN_SIMD_PAIRED_ROWS) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDKILN_SIMD_PAIRED_ROWS
#undef WORDKILN_SIMD_PAIRED_ROWS
#else
#define WORDKILN_SIMD_PAIRED_ROWS
#endif

#include <algorithm>

#include "wordkiln/kernels/paired_step.h"
#include "wordkiln/kernels/prefetch_queue.h"
#include "wordkiln/kernels/simd/elementwise-inl.h"
#include "wordkiln/kernels/simd/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

// For each example of a pair and each row.
template <class T>
struct PairTerms {
  HWY_ALIGN T to_examples[2][ExamplePair<T>::kMostRows];  // first the scores
  HWY_ALIGN T to_rows[2][ExamplePair<T>::kMostRows];
};

#if HWY_TARGET != HWY_SCALAR
// Adds up a vector's blocks of four floats.
template <class D>
HWY_INLINE auto sum_of_blocks(D /*d*/, hn::Vec<D> vector) {
  if constexpr (kLanes<D> == 4) {
    return vector;
  } else {
    const hn::Half<D> half;
    return sum_of_blocks(half, hn::Add(hn::LowerHalf(half, vector), hn::UpperHalf(half, vector)));
  }
}
#endif

// out[k] = the sum of the lanes of sums[k].
template <class D>
HWY_INLINE void store_four_sums(D d, const hn::Vec<D> (&sums)[4], hn::TFromD<D>* out) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    const hn::Repartition<uint64_t, D> pairs;
    const auto first = hn::BitCast(pairs, hn::Add(hn::InterleaveLower(d, sums[0], sums[1]),
                                                  hn::InterleaveUpper(d, sums[0], sums[1])));
    const auto last = hn::BitCast(pairs, hn::Add(hn::InterleaveLower(d, sums[2], sums[3]),
                                                 hn::InterleaveUpper(d, sums[2], sums[3])));
    const auto all = hn::Add(hn::BitCast(d, hn::InterleaveLower(pairs, first, last)),
                             hn::BitCast(d, hn::InterleaveUpper(pairs, first, last)));
    return hn::StoreU(sum_of_blocks(d, all), hn::CappedTag<float, 4>(), out);
  }
#endif
  for (size_t k = 0; k < 4; ++k) out[k] = sum_of_lanes(d, sums[k]);
}

template <class T>
HWY_NOINLINE void score_pair(MatrixView<const T> x, const ExamplePair<T>& pair,
                             const T* const* all_rows, PairTerms<T>& terms) {
  const Full<T> d;
  const T* examples[] = {x[pair.examples[0]], x[pair.examples[1]]};
  const size_t count = pair.rows;
  all_rows += pair.first_row;
  for (size_t first = 0; first < count; first += 4) {
    const T* rows[4];
    hn::Vec<Full<T>> sums[2][4];
    WORDKILN_UNROLL
    for (size_t k = 0; k < 4; ++k) {
      rows[k] = all_rows[std::min(first + k, count - 1)];
      sums[0][k] = sums[1][k] = hn::Zero(d);
    }
    for (size_t at = 0; at < x.cols; at += kLanes<Full<T>>) {
      const auto one = hn::LoadU(d, examples[0] + at);
      const auto other = hn::LoadU(d, examples[1] + at);
      WORDKILN_UNROLL
      for (size_t k = 0; k < 4; ++k) {
        const auto row = load_once(d, rows[k] + at);
        sums[0][k] = hn::MulAdd(one, row, sums[0][k]);
        sums[1][k] = hn::MulAdd(other, row, sums[1][k]);
      }
    }
    store_four_sums(d, sums[0], &terms.to_examples[0][first]);
    store_four_sums(d, sums[1], &terms.to_examples[1][first]);
  }
}

// Turns the scores into deltas, and returns their sum.
template <class T>
HWY_NOINLINE T weigh_pairs(const PairedStep<T>& step, PairTerms<T>* terms) {
  const Full<T> d;
  const auto offset = hn::Set(d, step.offset);
  const auto rate = hn::Set(d, step.rate);
  auto total = hn::Zero(d);
  for (const ExamplePair<T>& pair : step.pairs) {
    for (size_t at = 0; at < pair.rows; at += kLanes<Full<T>>) {
      const auto used = hn::FirstN(d, pair.rows - at);
      const auto labels = hn::LoadU(d, step.labels + pair.first_row + at);
      const auto row_rates = hn::LoadU(d, step.row_rates + pair.first_row + at);
      WORDKILN_UNROLL
      for (size_t e = 0; e < 2; ++e) {
        const auto z = hn::IfThenElseZero(used, hn::Load(d, &terms->to_examples[e][at]));
        const auto weights = hn::IfThenElseZero(used, hn::LoadU(d, pair.weights[e] + at));
        const auto delta =
            hn::Mul(hn::Sub(labels, sigmoid_of(d, hn::Add(z, offset))), hn::Mul(weights, rate));
        hn::Store(delta, d, &terms->to_examples[e][at]);
        hn::Store(hn::Mul(delta, row_rates), d, &terms->to_rows[e][at]);
        total = hn::Add(total, delta);
      }
    }
    ++terms;
  }
  return sum_of_lanes(d, total);
}

// Each row passes through the registers once, changing two examples and being changed by them.
template <class T>
struct UpdatePairs {
  static constexpr size_t kWidest = HWY_TARGET == HWY_AVX3 ? 4 : 3;
  const PairedStep<T>& step;
  const PairTerms<T>* all_terms;
  PrefetchQueue* ahead;

  template <size_t kVectors, class D>
  HWY_NOINLINE void run(D d, size_t column) const {
    const PairTerms<T>* terms = all_terms;
    for (const ExamplePair<T>& pair : step.pairs) {
      if (ahead != nullptr) ahead->issue_some();
      T* const* rows = step.rows + pair.first_row;
      T* sums[2];
      hn::Vec<D> x[2][kVectors];
      hn::Vec<D> changes[2][kVectors];
      WORDKILN_UNROLL
      for (size_t e = 0; e < 2; ++e) {
        sums[e] = panel_of(step.change[pair.examples[e]], column);
        load_panel(d, panel_of(step.x[pair.examples[e]], column), x[e]);
        load_panel(d, sums[e], changes[e]);
      }
      for (size_t j = 0, count = pair.rows; j < count; ++j) {
        T* place = panel_of(rows[j], column);
        hn::Vec<D> row[kVectors];
        load_panel(d, place, row);
        add_multiple(d, terms->to_examples[0][j], row, changes[0]);
        add_multiple(d, terms->to_examples[1][j], row, changes[1]);
        add_multiple(d, terms->to_rows[0][j], x[0], row);
        add_multiple(d, terms->to_rows[1][j], x[1], row);
        store_panel(d, row, place);
      }
      store_panel(d, changes[1], sums[1]);  // first, in case the two are one example
      store_panel(d, changes[0], sums[0]);
      ++terms;
    }
  }
};

template <class T>
T step_on_pairs(const PairedStep<T>& step, PrefetchQueue* ahead) {
  PairTerms<T> terms[PairedStep<T>::kMostPairs];
  for (size_t p = 0; p < step.pairs.size(); ++p) {
    if (ahead != nullptr) ahead->issue_some();
    score_pair<T>(step.x, step.pairs[p], step.rows, terms[p]);
  }
  const T total = weigh_pairs(step, terms);
  for_each_panel<T>(step.x.cols, UpdatePairs<T>{step, terms, ahead});
  return total;
}

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
