#include "wordkiln/encoders/crowding.h"

#include <algorithm>

namespace wordkiln {

float Crowding::weight(const IdGroups& inputs, size_t targets, const WindowEncoding& encoding) {
  const auto repeats = [&](uint32_t id) -> uint32_t& { return repeats_[id % repeats_.size()]; };
  const float limit = std::max(1.0F, encoding.limits.terms / static_cast<float>(targets));
  uint32_t most = 0;
  for (const uint32_t id : inputs.ids) most = std::max(most, ++repeats(id));
  // A hidden vector is a mean, so it overshoots as far as its rows do on average.
  float worst = limit;
  for (size_t i = 0; static_cast<float>(most) > limit && i < inputs.size(); ++i) {
    float mean = 0;
    for (size_t e = inputs.offsets[i]; e < inputs.offsets[i + 1]; ++e) {
      mean += inputs.values[e] * static_cast<float>(repeats(inputs.ids[e]));
    }
    worst = std::max(worst, mean);
  }
  for (const uint32_t id : inputs.ids) repeats(id) = 0;
  return worst > limit ? limit / worst : 1;
}

}  // namespace wordkiln
