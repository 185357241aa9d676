#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace wordkiln {

// While one lives, its thread treats denormal numbers as 0. Decay and saturated sigmoids make
// many, and an x86 CPU can take a hundred times longer over each.
class FlushDenormals {
#ifdef __SSE2__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushResults | kZeroOperands); }
  ~FlushDenormals() { _mm_setcsr(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  static constexpr unsigned kFlushResults = 0x8000;
  static constexpr unsigned kZeroOperands = 0x0040;
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace wordkiln
