#include "wordkiln/classifier/score_curve.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

using Point = ScoreCurve::Point;

// The mean, the deviation, each knot's sum, and each knot's score.
constexpr const char* kCurveTensor = "score_curve";

constexpr size_t kMostKnots = 16;
constexpr size_t kPointsPerKnot = 200;
// A knot must take this many records' worth off the squared error. Chance alone takes one.
constexpr double kPriceOfAKnot = 4;
// The line's pull towards face value, as a number of records one deviation from the mean.
constexpr double kPull = 2;
constexpr double kLeastSlope = 0.01;  // so that the order of the sums stays

Point mean_of(std::span<const Point> points) {
  Point mean{0, 0, 0};
  for (const auto [sum, score, weight] : points)
    mean = {mean.sum + weight * sum, mean.score + weight * score, mean.weight + weight};
  return {mean.sum / mean.weight, mean.score / mean.weight, mean.weight};
}

std::vector<Point> straight_line(std::span<const Point> points) {
  const Point mean = mean_of(points);
  double product = kPull;
  double square = kPull;
  for (const auto [sum, score, weight] : points) {
    product += weight * (sum - mean.sum) * (score - mean.score);
    square += weight * (sum - mean.sum) * (sum - mean.sum);
  }
  return {mean, {mean.sum + 1, mean.score + std::max(product / square, kLeastSlope)}};
}

// The means of equal parts of the sorted points. Neighbours that do not rise are pooled.
std::vector<Point> rising_means(std::span<const Point> points, size_t parts) {
  std::vector<Point> knots;
  for (size_t part = 0; part < parts; ++part) {
    const size_t first = points.size() * part / parts;
    Point knot = mean_of(points.subspan(first, points.size() * (part + 1) / parts - first));
    constexpr double kLeastGap = 1e-6;
    while (!knots.empty() &&
           (knot.sum - knots.back().sum < kLeastGap ||
            knot.score - knots.back().score < kLeastSlope * (knot.sum - knots.back().sum))) {
      const Point both[] = {knots.back(), knot};
      knot = mean_of(both);
      knots.pop_back();
    }
    knots.push_back(knot);
  }
  return knots;
}

}  // namespace

ScoreCurve::ScoreCurve(const Model& model) : ScoreCurve(0, 1) {
  const std::span<const double> values = model.tensor(kCurveTensor).list<double>();
  const auto require = [](bool holds) {
    if (!holds) throw Error("the model's score curve is malformed; the file is damaged");
  };
  require(
      values.size() >= 6 && values.size() % 2 == 0 &&
      std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); }));
  mean_ = values[0];
  deviation_ = values[1];
  const auto middle = values.begin() + 1 + std::ssize(values) / 2;
  sums_.assign(values.begin() + 2, middle);
  scores_.assign(middle, values.end());
  require(deviation_ > 0 &&
          std::adjacent_find(sums_.begin(), sums_.end(), std::greater_equal()) == sums_.end());
}

void ScoreCurve::store(Model& model) const {
  std::vector<double> values{mean_, deviation_};
  for (const double sum : sums_) values.push_back(sum);
  for (const double score : scores_) values.push_back(score);
  model.tensors[kCurveTensor] = Tensor::of(std::move(values));
}

double ScoreCurve::slope() const {
  return deviation_ * (scores_.back() - scores_.front()) / (sums_.back() - sums_.front());
}

double ScoreCurve::standard_score(double sum) const {
  const size_t right = std::lower_bound(sums_.begin() + 1, sums_.end() - 1, sum) - sums_.begin();
  const double along = (sum - sums_[right - 1]) / (sums_[right] - sums_[right - 1]);
  return scores_[right - 1] + along * (scores_[right] - scores_[right - 1]);
}

double ScoreCurve::error_on(std::span<const Point> points) const {
  double squares = 0;
  double total = 0;
  for (const auto [sum, score, weight] : points) {
    const double error = standard_score(sum) - score;
    squares += weight * error * error;
    total += weight;
  }
  return squares / total;
}

double ScoreCurve::fit(std::vector<Point> held_out) {
  const auto through = [&](const std::vector<Point>& knots) {
    sums_.clear();
    scores_.clear();
    for (const Point& knot : knots) {
      sums_.push_back(knot.sum);
      scores_.push_back(knot.score);
    }
    return error_on(held_out);
  };
  std::stable_sort(held_out.begin(), held_out.end(),
                   [](Point a, Point b) { return a.sum < b.sum; });
  const std::vector<Point> line = straight_line(held_out);
  const double line_error = through(line);
  const std::vector<Point> bent =
      rising_means(held_out, std::min(held_out.size() / kPointsPerKnot, kMostKnots));
  if (bent.size() <= line.size()) return line_error;
  const double price =
      kPriceOfAKnot * static_cast<double>(bent.size()) / static_cast<double>(held_out.size());
  const double bent_error = through(bent);
  return bent_error * (1 + price) < line_error ? bent_error : through(line);
}

}  // namespace wordkiln
