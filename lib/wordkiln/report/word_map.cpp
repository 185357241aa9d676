#include "wordkiln/report/word_map.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/random.h"
#include "wordkiln/kernels/blas.h"
#include "wordkiln/kernels/svd.h"

namespace wordkiln {
namespace {

constexpr size_t kMostWords = 5000;
constexpr size_t kNeighbors = 12;
constexpr size_t kRounds = 300;
constexpr size_t kPushesPerPull = 5;
constexpr float kStartRadius = 10;
constexpr float kLongestStep = 4;

Matrix<float> centred(MatrixView<const float> rows) {
  std::vector<float> mean(rows.cols);
  for (size_t i = 0; i < rows.rows; ++i) {
    for (size_t j = 0; j < rows.cols; ++j) mean[j] += rows[i][j] / static_cast<float>(rows.rows);
  }
  Matrix<float> result(rows.rows, rows.cols);
  for (size_t i = 0; i < rows.rows; ++i) {
    std::transform(rows[i], rows[i] + rows.cols, mean.begin(), result[i], std::minus());
  }
  return result;
}

// The first two principal components give the map its overall shape.
void place_by_components(MatrixView<const float> units, std::span<MapPoint> points,
                         Random& random) {
  constexpr size_t kMostColumns = 300;  // enough for a start, and the decomposition is cubic
  units.cols = std::min(units.cols, kMostColumns);
  const Matrix<float> rows = centred(units);
  Matrix<float> covariance(units.cols, units.cols);
  multiply(rows.view(), rows.view(), covariance.view(), {.transpose_a = true});
  Matrix<float> components(units.rows, std::max<size_t>(units.cols, 2));
  multiply(rows.view(), singular_vectors(covariance.view()).u.view(),
           MatrixView<float>{components[0], units.rows, units.cols, components.stride()});
  for (size_t i = 0; i < points.size(); ++i) {
    points[i].x = kStartRadius * components[i][0] + random.symmetric(0.01F);
    points[i].y = kStartRadius * components[i][1] + random.symmetric(0.01F);
  }
}

// Moves `point` away from `other` by force(squared distance) times the gap between them.
template <class Force>
void displace(MapPoint& point, const MapPoint& other, float rate, Force force) {
  const float dx = point.x - other.x;
  const float dy = point.y - other.y;
  const float strength = force(dx * dx + dy * dy);
  point.x += rate * std::clamp(strength * dx, -kLongestStep, kLongestStep);
  point.y += rate * std::clamp(strength * dy, -kLongestStep, kLongestStep);
}

// Stochastic descent in the manner of UMAP: neighbours pull, and random other words push.
void relax(std::span<MapPoint> points, Random& random, const Context& context) {
  // The pull fades at close range, which leaves room for the words to be read.
  const auto pull = [](float squared) { return -2 * squared / ((0.1F + squared) * (1 + squared)); };
  const auto push = [](float squared) { return 2 / ((0.001F + squared) * (1 + squared)); };
  for (size_t round = 0; round < kRounds; ++round) {
    context.check_stop();
    const float rate = 1 - static_cast<float>(round) / kRounds;
    for (MapPoint& point : points) {
      for (size_t rank = 0; rank < point.neighbors.size(); ++rank) {
        if (random.below(rank + 2) >= 2) continue;  // nearer neighbours pull more often
        MapPoint& neighbor = points[point.neighbors[rank].id];
        displace(point, neighbor, rate, pull);
        displace(neighbor, point, rate, pull);
        for (size_t i = 0; i < kPushesPerPull; ++i) {
          displace(point, points[random.below(points.size())], rate, push);
        }
      }
    }
  }
}

}  // namespace

std::vector<MapPoint> map_words(const WordVectors& vectors, const Context& context) {
  const NeighborSearch search(vectors, kMostWords, context);
  std::vector<MapPoint> points(search.ids().size());
  search.nearest_to_each(
      search.ids(), kNeighbors,
      [&](uint32_t word, const Neighbors& neighbors) { points[word].neighbors = neighbors; },
      context);
  Random random(1);
  place_by_components(search.unit_vectors(), points, random);
  relax(points, random, context);
  return points;
}

}  // namespace wordkiln
