#include "wordkiln/vectors/neighbors.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <set>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/blas.h"
#include "wordkiln/vectors/alignment.h"

namespace wordkiln {
namespace {

Model model_of(Matrix<float> table) {
  Model model;
  for (size_t id = 0; id < table.rows(); ++id) model.words.add(std::to_string(id));
  model.tensors[kInputTable] = Tensor::of(std::move(table));
  return model;
}

Matrix<float> random_table(size_t rows, size_t cols) {
  Random random(rows);
  Matrix<float> table(rows, cols);
  for (size_t i = 0; i < rows * cols; ++i) table[i / cols][i % cols] = random.symmetric(3);
  return table;
}

// Whether `found` are distinct candidates other than `word`, with the k largest cosines.
bool is_brute_force(const Neighbors& found, MatrixView<const float> table, uint32_t word,
                    std::span<const uint32_t> candidates, size_t k) {
  std::vector<double> cosines;
  for (const uint32_t other : candidates) {
    if (other != word) cosines.push_back(cosine(table.row(word), table.row(other)));
  }
  k = std::min(k, cosines.size());
  std::partial_sort(cosines.begin(), cosines.begin() + k, cosines.end(), std::greater());
  std::set<uint32_t> seen{word};
  for (size_t i = 0; i < std::min(k, found.size()); ++i) {
    const auto [id, reported] = found[i];
    if (!seen.insert(id).second || !std::binary_search(candidates.begin(), candidates.end(), id) ||
        std::abs(reported - cosines[i]) > 1e-5 ||
        std::abs(reported - cosine(table.row(word), table.row(id))) > 1e-5) {
      return false;
    }
  }
  return found.size() == k;
}

}  // namespace

TEST_CASE("the neighbours of all words equal brute force, within a tile and across tiles") {
  for (const auto& [words, k] : {std::pair<size_t, size_t>{1, 3}, {33, 99}, {320, 1}, {701, 20}}) {
    Matrix<float> table = random_table(words, 7);
    std::fill_n(table[words / 2], 7, 0.0F);
    const Model model = model_of(table.clone());
    const WordVectors vectors(model);
    std::vector<uint32_t> some;
    for (uint32_t id = 0; id < words; id += 2) some.insert(some.begin(), {id, id});
    for (const auto& search : {NeighborSearch(vectors, words, {.threads = 3}),
                               NeighborSearch(vectors, some, {.threads = 2})}) {
      size_t right = 0;
      search.nearest_to_all(k, [&, k = k](uint32_t word, const Neighbors& found) {
        right += word == right && is_brute_force(found, table.view(), word, search.ids(), k);
      });
      CHECK(right == words);
    }
  }
}

TEST_CASE("of equally near words the more frequent comes first") {
  Matrix<float> table(700, 1);
  for (size_t id = 0; id < table.rows(); ++id) table[id][0] = 2;
  const Model model = model_of(std::move(table));
  const WordVectors vectors(model);
  NeighborSearch(vectors, 700, {.threads = 2})
      .nearest_to_all(1, [](uint32_t word, const Neighbors& found) {
        CHECK(found.at(0).id == (word == 0 ? 1 : 0));
      });
}

TEST_CASE("alignment finds the rotation and reflection between two models") {
  const float turn[] = {0.6F, 0.8F, 0, -0.8F, 0.6F, 0, 0, 0, -1};
  const Model model = model_of(random_table(40, 3));
  Matrix<float> turned(40, 3);
  multiply(model.tensor(kInputTable).matrix<float>(), {turn, 3, 3}, turned.view());
  const Model target = model_of(std::move(turned));
  const Alignment alignment = align(WordVectors(model), WordVectors(target), {});
  CHECK(alignment.anchors == 40);
  CHECK(alignment.mean_cosine == doctest::Approx(1));
  for (size_t i = 0; i < 9; ++i)
    CHECK(alignment.rotation[i / 3][i % 3] == doctest::Approx(turn[i]));
}

}  // namespace wordkiln
