#include "wordkiln/model/calibration.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/base/error.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"
#include "wordkiln/model/classifier_weights.h"

namespace wordkiln {
namespace {

constexpr const char* kCalibrationTensor = "calibration";
constexpr const char* kLabelKindFact = "label_kind";

// The pull towards face value, in units of one record's log loss.
constexpr double kPull = 2;
constexpr float kLeastSlope = 0.01;
constexpr size_t kMostSteps = 30;
constexpr double kSettled = 1e-3;

// A hinge score estimates 2p - 1. This is ln p, with the corner at p = 0 rounded off.
float hinge_log_probability(float score) {
  constexpr float kSharpness = 10;
  constexpr float kFarOut = 8;  // beyond it, softplus is an exponential or a straight line
  const float x = kSharpness * (1 + score);
  const float rounded = x < -kFarOut ? x : std::log(x > kFarOut ? x : std::log(1 + std::exp(x)));
  return rounded - std::log(2 * kSharpness);
}

}  // namespace

// The log loss as a function of the slope (s) and the offset (o).
struct Calibration::Derivatives {
  double loss = 0;
  double s = 0, o = 0;
  double ss = 0, so = 0, oo = 0;
};

Calibration::Calibration(const Options& options, bool single_label_data)
    : scale_(options.loss != LossKind::one_vs_all          ? Scale::log_probability
             : options.binary_loss == BinaryLoss::logistic ? Scale::log_odds
                                                           : Scale::hinge),
      exclusive_(single_label_data ||
                 !(options.loss == LossKind::one_vs_all || has_label_tree(options))) {}

Calibration::Calibration(const Model& model)
    : Calibration(model.options, has_exclusive_labels(model)) {
  const std::span<const float> values = model.tensor(kCalibrationTensor).list<float>();
  if (values.size() != 2 || !(values[0] > 0) || !std::isfinite(values[0] + values[1])) {
    throw Error("the model's calibration is not a slope and an offset; the file is damaged");
  }
  slope_ = values[0];
  offset_ = values[1];
}

void Calibration::store(Model& model) const {
  model.tensors[kCalibrationTensor] = Tensor::of(std::vector{slope_, offset_});
  model.facts[kLabelKindFact] = exclusive_ ? "exclusive" : "independent";
}

// The log probability of an exclusive label, up to a constant, or the log odds of an independent
// one.
float Calibration::face_value(float score) const {
  constexpr float kNearlySure = -1e-7;
  switch (scale_) {
    case Scale::log_odds:
      return exclusive_ ? -softplus(-score) : score;
    case Scale::hinge:
      return hinge_log_probability(score) - (exclusive_ ? 0 : hinge_log_probability(-score));
    default:
      return exclusive_ ? score : score - std::log(-std::expm1(std::min(score, kNearlySure)));
  }
}

void Calibration::to_probabilities(std::span<float> scores) const {
  for (float& score : scores) score = slope_ * face_value(score) + offset_;
  if (exclusive_) {
    vector_ops<float>().softmax(scores);
  } else {
    for (float& score : scores) score = sigmoid(score);
  }
}

Calibration::Derivatives Calibration::measure(const HeldOutScores& held_out,
                                              std::span<const float> values) const {
  Derivatives sum{.loss = kPull / 2 * ((slope_ - 1) * (slope_ - 1) + offset_ * offset_),
                  .s = kPull * (slope_ - 1),
                  .o = kPull * offset_,
                  .ss = kPull,
                  .oo = kPull};
  std::vector<float> chances;
  for (size_t record = 0; record < held_out.size(); ++record) {
    const size_t first = held_out.offsets[record];
    const auto x = values.subspan(first, held_out.offsets[record + 1] - first);
    const double weight = held_out.weights[record];
    if (!exclusive_) {
      for (size_t k = 0; k < x.size(); ++k) {
        const float truth = held_out.truths[first + k] ? 1 : 0;
        const float logit = slope_ * x[k] + offset_;
        const double chance = sigmoid(logit);
        const double error = weight * (chance - truth);
        const double curve = weight * chance * (1 - chance);
        sum = {sum.loss + weight * logistic_loss(logit, truth),
               sum.s + error * x[k],
               sum.o + error,
               sum.ss + curve * x[k] * x[k],
               sum.so + curve * x[k],
               sum.oo + curve};
      }
      continue;
    }
    chances.clear();
    for (const float value : x) chances.push_back(slope_ * value);
    const double log_sum = vector_ops<float>().softmax(chances);
    double mean = 0;
    double variance = 0;
    for (size_t k = 0; k < x.size(); ++k) mean += static_cast<double>(chances[k]) * x[k];
    for (size_t k = 0; k < x.size(); ++k) variance += chances[k] * (x[k] - mean) * (x[k] - mean);
    for (size_t k = 0; k < x.size(); ++k) {
      if (!held_out.truths[first + k]) continue;
      sum.loss += weight * (log_sum - slope_ * x[k]);
      sum.s += weight * (mean - x[k]);
      sum.ss += weight * variance;
    }
  }
  return sum;
}

// Newton's method on a convex loss. A step that does not help is halved.
void Calibration::fit(const HeldOutScores& held_out) {
  std::vector<float> values = held_out.scores;
  for (float& value : values) value = face_value(value);
  Derivatives at = measure(held_out, values);
  double reach = 1;
  for (size_t step = 0; step < kMostSteps; ++step) {
    const double scale = reach / (at.ss * at.oo - at.so * at.so);
    Calibration next = *this;
    next.slope_ = std::max<float>(slope_ - scale * (at.oo * at.s - at.so * at.o), kLeastSlope);
    next.offset_ = static_cast<float>(offset_ - scale * (at.ss * at.o - at.so * at.s));
    if (std::abs(next.slope_ - slope_) + std::abs(next.offset_ - offset_) < kSettled) return;
    const Derivatives there = next.measure(held_out, values);
    if (there.loss < at.loss) {
      *this = next;
      at = there;
      reach = 1;
    } else {
      reach /= 2;
    }
  }
}

bool has_exclusive_labels(const Model& model) {
  const auto kind = model.facts.find(kLabelKindFact);
  if (kind != model.facts.end()) return kind->second == "exclusive";
  return model.options.loss != LossKind::one_vs_all &&
         model.options.loss != LossKind::negative_sampling;
}

}  // namespace wordkiln
