// Activations and row updates, one vector at a time.
#if defined(WORDKILN_SIMD_ELEMENTWISE) == defined(HWY_TARGET_TOGGLE)
#ifdef WORDKILN_SIMD_ELEMENTWISE
#undef WORDKILN_SIMD_ELEMENTWISE
#else
#define WORDKILN_SIMD_ELEMENTWISE
#endif

#include <hwy/contrib/math/math-inl.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "wordkiln/base/matrix.h"
#include "wordkiln/kernels/simd/panels-inl.h"

HWY_BEFORE_NAMESPACE();
namespace wordkiln::HWY_NAMESPACE {

// e^x for x <= 0. NaN stays NaN, so that it cannot hide a run that has diverged. For float, that
// narrow range needs half the instructions of Highway's Exp.
template <class D>
HWY_INLINE hn::Vec<D> exp_of_negative(D d, hn::Vec<D> x) {
  if constexpr (std::is_same_v<hn::TFromD<D>, float>) {
    // x = n ln 2 + r. Adding `shift` rounds to n, and leaves 2^n's exponent in the low bits.
    const auto shift = hn::Set(d, 0x1.8p23F + 127);
    const auto shifted = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<float>), shift);
    const auto r =
        hn::NegMulAdd(hn::Sub(shifted, shift), hn::Set(d, std::numbers::ln2_v<float>), x);
    auto series = hn::Set(d, 1.0F / 720);
    WORDKILN_UNROLL
    for (const float term : {1.0F / 120, 1.0F / 24, 1.0F / 6, 1.0F / 2, 1.0F, 1.0F}) {
      series = hn::MulAdd(series, r, hn::Set(d, term));
    }
    const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), shifted));
    return hn::IfThenZeroElse(hn::Lt(x, hn::Set(d, -87.0F)),
                              hn::Mul(series, hn::BitCast(d, power)));
  } else {
    return hn::IfThenElse(hn::IsNaN(x), x, hn::Exp(d, x));
  }
}

template <class D>
HWY_INLINE hn::Vec<D> sigmoid_of(D d, hn::Vec<D> z) {
  const auto one = hn::Set(d, hn::TFromD<D>{1});
  const auto small = exp_of_negative(d, hn::Neg(hn::Abs(z)));
  return hn::Div(hn::IfThenElse(hn::Lt(z, hn::Zero(d)), small, one), hn::Add(one, small));
}

template <class T>
struct LogisticDeltas {
  T* z;
  const T* targets;
  const T* weights;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    auto delta = sigmoid_of(d, hn::LoadU(d, z + at));
    if (targets != nullptr) delta = hn::Sub(delta, hn::LoadU(d, targets + at));
    hn::StoreU(hn::Mul(delta, hn::LoadU(d, weights + at)), d, z + at);
  }
};

template <class T>
struct SigmoidColumns {
  MatrixView<T> z;
  T offset;
  const T* weights;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    const auto weight = hn::LoadU(d, weights + at);
    for (size_t k = 0; k < z.rows; ++k) {
      const auto score = hn::Add(hn::LoadU(d, z[k] + at), hn::Set(d, offset));
      hn::StoreU(hn::Mul(sigmoid_of(d, score), weight), d, z[k] + at);
    }
  }
};

template <class T>
struct Scale {
  T* w;
  T scale;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    hn::StoreU(hn::Mul(hn::LoadU(d, w + at), hn::Set(d, scale)), d, w + at);
  }
};

template <class T>
struct Shrink {
  T* w;
  T scale;
  T threshold;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    const auto scaled = hn::Mul(hn::LoadU(d, w + at), hn::Set(d, scale));
    const auto size = hn::Sub(hn::Abs(scaled), hn::Set(d, threshold));
    const auto shrunk = hn::IfThenZeroElse(hn::Le(size, hn::Zero(d)), hn::CopySign(size, scaled));
    hn::StoreU(shrunk, d, w + at);
  }
};

template <class T>
struct AddScaled {
  T* y;
  T scale;
  const T* x;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    hn::StoreU(hn::MulAdd(hn::Set(d, scale), hn::LoadU(d, x + at), hn::LoadU(d, y + at)), d,
               y + at);
  }
};

template <class T>
struct Multiply {
  T* y;
  const T* x;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    hn::StoreU(hn::Mul(hn::LoadU(d, y + at), hn::LoadU(d, x + at)), d, y + at);
  }
};

template <class T>
T add_and_measure_difference(std::span<T> y, const T* a, const T* b) {
  const Full<T> d;
  auto squares = hn::Zero(d);
  size_t at = 0;
  for (; at + kLanes<Full<T>> <= y.size(); at += kLanes<Full<T>>) {
    const auto difference = hn::Sub(hn::LoadU(d, a + at), hn::LoadU(d, b + at));
    hn::StoreU(hn::Add(hn::LoadU(d, &y[at]), difference), d, &y[at]);
    squares = hn::MulAdd(difference, difference, squares);
  }
  T total = sum_of_lanes(d, squares);
  for (; at < y.size(); ++at) {
    const T difference = a[at] - b[at];
    y[at] += difference;
    total += difference * difference;
  }
  return total;
}

template <class T>
T softmax_in_place(std::span<T> logits) {
  const Full<T> d;
  T* z = logits.data();
  const size_t size = logits.size();
  const size_t whole = size - size % kLanes<Full<T>>;

  auto tops = hn::Set(d, std::numeric_limits<T>::lowest());
  for (size_t at = 0; at < whole; at += kLanes<Full<T>>) tops = hn::Max(tops, hn::LoadU(d, z + at));
  T top = hn::GetLane(hn::MaxOfLanes(d, tops));
  for (size_t at = whole; at < size; ++at) top = std::max(top, z[at]);

  auto sums = hn::Zero(d);
  for (size_t at = 0; at < whole; at += kLanes<Full<T>>) {
    const auto power = exp_of_negative(d, hn::Sub(hn::LoadU(d, z + at), hn::Set(d, top)));
    hn::StoreU(power, d, z + at);
    sums = hn::Add(sums, power);
  }
  T sum = hn::GetLane(hn::SumOfLanes(d, sums));
  for (size_t at = whole; at < size; ++at) sum += z[at] = std::exp(z[at] - top);

  for_each_vector<T>(size, Scale<T>{z, 1 / sum});
  return top + std::log(sum);
}

template <class T>
struct SoftmaxColumns {
  MatrixView<T> z;
  T* log_sums;

  template <class D>
  HWY_INLINE void operator()(D d, size_t at) const {
    auto top = hn::Set(d, std::numeric_limits<T>::lowest());
    for (size_t k = 0; k < z.rows; ++k) top = hn::Max(top, hn::LoadU(d, z[k] + at));
    auto sum = hn::Zero(d);
    for (size_t k = 0; k < z.rows; ++k) {
      const auto power = exp_of_negative(d, hn::Sub(hn::LoadU(d, z[k] + at), top));
      hn::StoreU(power, d, z[k] + at);
      sum = hn::Add(sum, power);
    }
    const auto share = hn::Div(hn::Set(d, T{1}), sum);
    for (size_t k = 0; k < z.rows; ++k) {
      hn::StoreU(hn::Mul(hn::LoadU(d, z[k] + at), share), d, z[k] + at);
    }
    const auto log_sum = hn::IfThenElse(hn::IsNaN(sum), sum, hn::Log(d, sum));
    hn::StoreU(hn::Add(top, log_sum), d, log_sums + at);
  }
};

}  // namespace wordkiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
