#pragma once

#include <limits>

#include <cstddef>

namespace wordkiln {

// The values that options take. Layers that must not know `Options` use these.

enum class LossKind {
  automatic,
  negative_sampling,
  hsigmoid,
  sampled_softmax,
  softmax,
  one_vs_all,
  squared_error
};
// `words_v1` is `words` in a model from before İ was folded to i. It goes by the same name.
enum class TokenizerKind { whitespace, words, ascii, words_v1 };
enum class HeadKind { automatic, linear, low_rank };
enum class BinaryLoss { automatic, logistic, squared_hinge };
enum class FeatureWeights { automatic, idf, naive_bayes };
enum class ClassWeight { none, balanced };
enum class DocMode { dbow, dbow_words, dm };
enum class Compatibility { none, fasttext };
enum class WordVectorKind { input, sum };

// Lengths from `min` to `max`; `max` 0 means none.
struct LengthRange {
  size_t min = 0;
  size_t max = 0;
  bool operator==(const LengthRange&) const = default;
};

// A span of time or of training; both 0 means never.
struct Interval {
  double seconds = 0;
  size_t epochs = 0;
  bool operator==(const Interval&) const = default;
};

// `window: all`.
inline constexpr size_t kWholeRecord = std::numeric_limits<size_t>::max();
// `auto` in a numeric option: the kind of model chooses from the data.
inline constexpr size_t kAuto = 0;
// The same for `lr` and `l2`, where 0 is a value.
inline constexpr double kAutoReal = -1;
inline constexpr LengthRange kAutoLengths = {1, 0};

}  // namespace wordkiln
