#include <doctest/doctest.h>

#include <cmath>

#include "wordkiln/losses/class_tree.h"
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

TEST_CASE("a Huffman tree has the shortest codes, from the root down") {
  const ClassTree tree = huffman_tree(std::vector<uint64_t>{5, 45, 13, 12, 16, 9});
  CHECK(tree.nodes == 5);
  const size_t lengths[] = {4, 1, 3, 3, 3, 4};
  for (size_t label = 0; label < 6; ++label) {
    CHECK(tree.paths[label].size() == lengths[label]);
    CHECK(tree.paths[label][0] == 0);
  }
}

TEST_CASE("over a whole tree, the classes' probabilities sum to 1") {
  Random random(2);
  for (size_t classes = 2; classes < 40; ++classes) {
    std::vector<uint64_t> counts(classes);
    std::vector<double> chance_of_one(classes);
    for (uint64_t& count : counts) count = random.below(20);
    for (double& chance : chance_of_one) chance = random.uniform();
    for (const ClassTree& tree : {huffman_tree(counts), balanced_tree(classes)}) {
      double total = 0;
      for (size_t label = 0; label < classes; ++label) {
        double probability = 1;
        for (size_t e = tree.paths.offsets[label]; e < tree.paths.offsets[label + 1]; ++e) {
          const double one = chance_of_one[tree.paths.ids[e]];
          probability *= tree.paths.values[e] != 0 ? one : 1 - one;
        }
        total += probability;
      }
      CHECK(total == doctest::Approx(1));
    }
  }
}

}  // namespace wordkiln
