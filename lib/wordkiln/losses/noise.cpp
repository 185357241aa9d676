#include "wordkiln/losses/noise.h"

#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {

Noise::Noise(std::span<const uint64_t> counts, double exponent) {
  double total = 0;
  for (const uint64_t count : counts) {
    probabilities_.push_back(count == 0 ? 0 : std::pow(static_cast<double>(count), exponent));
    total += probabilities_.back();
  }
  if (!(total > 0) || std::isinf(total)) {
    throw Error("no negatives can be drawn with noise_exponent {}", exponent);
  }

  // Each class's mass, in columns. One that lacks a column's worth is filled from one with more.
  std::vector<double> mass;
  std::vector<uint32_t> lacking;
  std::vector<uint32_t> spare;
  for (uint32_t id = 0; id < counts.size(); ++id) {
    probabilities_[id] /= total;
    mass.push_back(probabilities_[id] * static_cast<double>(counts.size()));
    (mass[id] < 1 ? lacking : spare).push_back(id);
    columns_.push_back({0, id, id});
  }
  while (!lacking.empty() && !spare.empty()) {
    const uint32_t taker = lacking.back();
    const uint32_t giver = spare.back();
    lacking.pop_back();
    columns_[taker] = {static_cast<uint32_t>(mass[taker] * 0x1p32), taker, giver};
    mass[giver] -= 1 - mass[taker];
    if (mass[giver] < 1) {
      spare.pop_back();
      lacking.push_back(giver);
    }
  }
  Random(0).shuffle(columns_);
}

}  // namespace wordkiln
