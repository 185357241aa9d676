#include "wordkiln/kernels/log_uniform.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/checks.h"

namespace wordkiln {

LogUniform::LogUniform(size_t classes)
    : classes_(classes), log_range_(std::log(static_cast<double>(classes) + 1)) {
  if (classes == 0) throw Error("the number of classes is 0, but must be 1 or more");
}

double LogUniform::probability(int64_t id) const {
  const auto rank = static_cast<double>(check_index("class", id, classes_) + 1);
  return std::min(std::log1p(1 / rank) / log_range_, 1.0);
}

int64_t LogUniform::draw(uint64_t bits) const {
  const double uniform = static_cast<double>(bits >> 11) * 0x1p-53;
  const auto rank = static_cast<size_t>(std::exp(uniform * log_range_));
  return static_cast<int64_t>(std::min(rank, classes_) - 1);
}

double Negatives::expected_count(int64_t id) const {
  const double p = distribution.probability(id);
  const auto n = static_cast<double>(draws);
  if (mode == Sampling::with_replacement || draws == 0) return n * p;
  return -std::expm1(n * std::log1p(-p));
}

Negatives draw_negatives_with(const std::function<uint64_t()>& generator, size_t classes,
                              size_t count, Sampling mode) {
  Negatives negatives{LogUniform(classes), mode};
  const bool unique = mode == Sampling::unique;
  if (unique && count > classes) {
    throw Error("the number of unique negatives {} is outside [0, {}]", count, classes);
  }
  std::unordered_set<int64_t> seen;
  for (; negatives.ids.size() < count; ++negatives.draws) {
    const int64_t id = negatives.distribution.draw(generator());
    if (!unique || seen.insert(id).second) negatives.ids.push_back(id);
  }
  return negatives;
}

}  // namespace wordkiln
