#include <doctest/doctest.h>

#include "tests/support/arrays.h"
#include "wordkiln/encoders/window_encoders.h"
#include "wordkiln/optim/shared_rows.h"

namespace wordkiln {
namespace {

constexpr size_t kDim = 16;

Numbers values_of(const Matrix<float>& matrix) {
  return {matrix[0], matrix[0] + matrix.rows() * kDim};
}

Matrix<float> random_rows(size_t rows, Random& random) {
  Matrix<float> matrix(rows, kDim);
  copy_rows<float>(random_array<float>({rows, kDim}, random).matrix(), matrix.view());
  return matrix;
}

}  // namespace

TEST_CASE("position weights multiply each side's word, and both learn") {
  const std::vector<uint32_t> ids = {2, 0, 1, 0, Corpus::kRecordEnd};
  const size_t length = 4;
  const Corpus corpus{.ids = ids, .chunks = {{0, ids.size(), length, 0}}};
  const std::vector<uint64_t> counts(3, 1);
  const WindowEncoding encoding{{&corpus, keep_thresholds(counts, 0), 1}, {length, 1}};
  Random random(1);
  Matrix<float> words = random_rows(3, random);
  Matrix<float> positions = random_rows(2, random);
  const Matrix<float> change = random_rows(length, random);

  Numbers expected_hidden(length * kDim);
  Numbers expected_words = values_of(words);
  Numbers expected_positions = values_of(positions);
  for (size_t i = 0; i < length; ++i) {
    const double share = i == 0 || i == length - 1 ? 1 : 0.5;
    for (const size_t side : {0, 1}) {
      const size_t at = side == 0 ? i - 1 : i + 1;
      for (size_t d = 0; at < length && d < kDim; ++d) {
        expected_hidden[i * kDim + d] += share * words[ids[at]][d] * positions[side][d];
        expected_words[ids[at] * kDim + d] += change[i][d] * positions[side][d];
        expected_positions[side * kDim + d] +=
            kPositionRate * share * change[i][d] * words[ids[at]][d];
      }
    }
  }

  const Schedule schedule = Schedule::linear(0.1, length, 0, 0);
  SharedRows word_rows({words.view(), {}, schedule}, {});
  SharedRows position_rows({positions.view(), {}, schedule}, {});
  const auto encoder = make_weighted_cbow(encoding, word_rows, &position_rows);
  Block block;
  PrefetchQueue queue;
  Matrix<float> hidden(length, kDim);
  encoder->start({0, 0, 0}, random);
  REQUIRE(encoder->next(block, random, queue));
  encoder->forward(block, hidden.view());
  encoder->backward(block, change.view());
  CHECK(largest_error(values_of(hidden), expected_hidden) < kRounding<float>);
  CHECK(largest_error(values_of(words), expected_words) < kRounding<float>);
  CHECK(largest_error(values_of(positions), expected_positions) < kRounding<float>);
}

}  // namespace wordkiln
