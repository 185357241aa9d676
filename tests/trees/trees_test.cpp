#include <doctest/doctest.h>

#include <string>

#include "tests/support/arrays.h"
#include "tests/support/temp_dir.h"
#include "wordkiln/formats/tree_file.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/trees/binary_trees.h"
#include "wordkiln/trees/learned_tree.h"

namespace wordkiln {
namespace {

using Codes = std::vector<std::string>;
using Vertices = std::vector<uint32_t>;

// Each class's bits, after a check that the tree is a valid one.
Codes codes_of(const Tree& tree) {
  const IdGroups paths = tree.paths();
  CHECK(Tree::from_links(tree.links()).paths().ids == paths.ids);
  Codes codes(paths.size());
  for (size_t id = 0; id < codes.size(); ++id) {
    for (size_t step = paths.offsets[id]; step < paths.offsets[id + 1]; ++step) {
      codes[id] += paths.values[step] != 0 ? '1' : '0';
    }
  }
  return codes;
}

Codes read_codes(const std::string& text, const Codes& names) {
  const TempDir folder;
  Progress progress;
  Vocabulary classes;
  for (const std::string& name : names) classes.add(name);
  constexpr std::string_view kOptional[] = {"extra"};
  return codes_of(TreeFile(folder.write("tree", text), {}, progress).tree_for(classes, kOptional));
}

}  // namespace

TEST_CASE("a tree's prior logits give each class its share") {
  const std::vector<uint64_t> counts{50, 20, 20, 6, 3, 1};
  for (const Tree& tree : {huffman_tree(counts), balanced_tree(counts.size())}) {
    const std::vector<float> logits = tree.prior_logits(counts);
    Numbers shares(counts.size(), 100);
    for (size_t id = 0; id < counts.size(); ++id) {
      tree.climb(id, [&](size_t node, bool bit) {
        shares[id] *= sigmoid(bit ? logits[node] : -logits[node]);
      });
    }
    CHECK(largest_error(shares, numbers(counts)) < 1e-5);
  }
}

TEST_CASE("a Huffman tree has the shortest codes, from the root down") {
  const Tree tree = huffman_tree(std::vector<uint64_t>{5, 45, 13, 12, 16, 9});
  CHECK(tree.rows() == 5);
  const IdGroups paths = tree.paths();
  const size_t lengths[] = {4, 1, 3, 3, 3, 4};
  for (size_t label = 0; label < 6; ++label) {
    CHECK(paths[label].size() == lengths[label]);
    CHECK(paths[label][0] == 0);
  }
}

TEST_CASE("over a whole tree, the classes' probabilities sum to 1") {
  Random random(2);
  for (size_t classes = 2; classes < 40; ++classes) {
    std::vector<uint64_t> counts(classes);
    std::vector<double> chance_of_one(classes);
    for (uint64_t& count : counts) count = random.below(20);
    for (double& chance : chance_of_one) chance = random.uniform();
    for (const Tree& tree : {huffman_tree(counts), fasttext_tree(counts), balanced_tree(classes)}) {
      const IdGroups paths = tree.paths();
      double total = 0;
      for (size_t label = 0; label < classes; ++label) {
        double probability = 1;
        for (size_t e = paths.offsets[label]; e < paths.offsets[label + 1]; ++e) {
          const double one = chance_of_one[paths.ids[e]];
          probability *= paths.values[e] != 0 ? one : 1 - one;
        }
        total += probability;
      }
      CHECK(total == doctest::Approx(1));
    }
  }
}

TEST_CASE("links that make no tree are refused") {
  CHECK_NOTHROW(Tree::from_links(Vertices{1, 2, 3, 4}));
  CHECK_ERROR(Tree::from_links(Vertices{2, 3, 1, 4}), "node 1 cannot have the child 1");
  CHECK_ERROR(Tree::from_links(Vertices{1, 2, 2, 4}), "node 1 cannot have the child 2");
  CHECK_ERROR(Tree::from_links(Vertices{1, 2, 3, 5}), "node 1 cannot have the child 5");
  CHECK_ERROR(Tree::from_links(Vertices{1, 2, 3}), "only one child");
}

TEST_CASE("new classes join a tree beside its root") {
  const std::vector<uint64_t> counts{1, 9, 1, 2};
  const Tree tree = extend_tree(balanced_tree(2), Vertices{1, UINT32_MAX, 0, UINT32_MAX}, counts);
  CHECK(codes_of(tree) == Codes{"01", "11", "00", "10"});
  CHECK(tree.paths()[0].back() == 2);
}

TEST_CASE("a learned tree gives each cluster its own subtree") {
  Random random(1);
  auto vectors = random_array<float>({200, 9}, random, -0.1, 0.1);
  for (size_t id = 0; id < 200; ++id) vectors.matrix()[id][id % 2] += 1;
  const Codes codes = codes_of(learned_tree(vectors.matrix(), std::vector<uint64_t>(200, 5), {}));
  CHECK(codes[0][0] != codes[1][0]);
  for (size_t id = 0; id < 200; ++id) CHECK(codes[id][0] == codes[id % 2][0]);
}

TEST_CASE("a learned tree stays shallow whatever the vectors and counts") {
  Random random(2);
  std::vector<uint64_t> counts(1000);
  for (size_t id = 0; id < 900; ++id) counts[id] = 100'000 / (id + 1);
  for (const float radius : {0.0F, 1.0F, NAN}) {
    const auto vectors = random_array<float>({1000, 3}, random, -radius, radius);
    const Codes codes = codes_of(learned_tree(vectors.matrix(), counts, {}));
    CHECK(codes[0].size() <= 8);
    for (const std::string& code : codes) CHECK(code.size() < 50);
  }
}

TEST_CASE("a tree file is read as users write it, and fitted to the classes") {
  const Codes names{"oak", ",", "new york"};
  for (const char* text :
       {"oak 0\n, 10\nnew york 11", "\xEF\xBB\xBFnew york\t11 \r\n\r\n,,10\r\noak;0\r\n",
        "\"oak\",\"0\",,\n,,,\n\",\",10,\nnew york,11,"}) {
    CHECK(read_codes(text, names) == Codes{"0", "10", "11"});
  }
  CHECK(read_codes("a 00\nb 010\nc 011\nd 1", {"c", "a"}) == Codes{"1", "0"});
  CHECK(read_codes("a 0\nb 1", {"extra", "b", "a"}) == Codes{"1", "01", "00"});
}

TEST_CASE("a file that is not a tree is refused with its line") {
  const auto read = [](const std::string& text) { read_codes(text, {"a", "b"}); };
  CHECK_ERROR(read("a 0\nb 12"), "tree:2: expected a class and then its path");
  CHECK_ERROR(read("a 0\n\n1"), "tree:3: expected a class");
  CHECK_ERROR(read("a 0\na 1"), "tree:2: 'a' has a path already, on line 1");
  CHECK_ERROR(read("a 0\nb 0"), "tree:2: the path '0' is the same as that of line 1");
  CHECK_ERROR(read("a 0\nb 01"), "tree:2: the path '01' goes on from that of line 1");
  CHECK_ERROR(read("a 01\nb 0"), "tree:2: the path '0' is the start of that of line 1");
  CHECK_ERROR(read("a 0\nb 11\nc 101"), "tree:3: no path starts with '100'");
  CHECK_ERROR(read("a " + std::string(1001, '0')), "tree:1: the path has 1001 steps");
  CHECK_ERROR(read("a 0\nc 1"), "no path for 1 of the 2 classes, such as 'b'");
  CHECK_ERROR(read("\n"), "no paths");
}

}  // namespace wordkiln
