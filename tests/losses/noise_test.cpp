#include <doctest/doctest.h>

#include <cmath>

#include "wordkiln/losses/noise.h"

namespace wordkiln {

TEST_CASE("negatives are drawn in proportion to a power of their counts") {
  const std::vector<uint64_t> counts = {uint64_t{9} << 40, 0, uint64_t{4} << 40, uint64_t{1} << 40};
  for (const auto& [exponent, shares] :
       {std::pair{0.5, std::vector{3.0 / 6, 0.0, 2.0 / 6, 1.0 / 6}},
        std::pair{-0.5, std::vector{2.0 / 11, 0.0, 3.0 / 11, 6.0 / 11}}}) {
    const Noise noise(counts, exponent);
    Random random(1);
    std::vector<double> drawn(4);
    for (int draw = 0; draw < 100'000; ++draw) drawn[noise.draw(random)] += 1e-5;
    CHECK(drawn[1] == 0);
    for (size_t id = 0; id < 4; ++id) CHECK(std::abs(drawn[id] - shares[id]) < 0.005);
  }
}

}  // namespace wordkiln
