#pragma once

#include <span>
#include <vector>

#include "wordkiln/model/model.h"

namespace wordkiln {

// Turns a regressor's weighted sum into a score. The sum is trained in standard units. Its curve
// rises and is straight between its knots, and beyond them it goes on as it ends.
class ScoreCurve {
 public:
  // In standard units.
  struct Point {
    double sum;
    double score;
    double weight = 1;
  };

  // Takes the sum at face value.
  ScoreCurve(double mean, double deviation) : mean_(mean), deviation_(deviation) {}
  explicit ScoreCurve(const Model& model);
  void store(Model& model) const;

  double mean() const { return mean_; }
  double deviation() const { return deviation_; }
  double operator()(double sum) const { return mean_ + deviation_ * standard_score(sum); }
  // What the score gains for 1 in the sum, from the first knot to the last.
  double slope() const;

  // Least squares on records that training has not seen. The curve bends only if they clearly ask
  // for it, as bounded scores do. Returns the mean squared error.
  double fit(std::vector<Point> held_out);

 private:
  double standard_score(double sum) const;
  double error_on(std::span<const Point> points) const;

  double mean_;
  double deviation_;
  std::vector<double> sums_{0, 1};  // of the knots
  std::vector<double> scores_{0, 1};
};

}  // namespace wordkiln
