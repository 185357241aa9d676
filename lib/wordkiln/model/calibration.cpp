#include "wordkiln/model/calibration.h"

#include <algorithm>
#include <cmath>
#include <tuple>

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

// The log loss as a function of the three factors.
struct Calibration::Derivatives {
  double loss = 0;
  std::array<double, 3> slopes{};
  std::array<std::array<double, 3>, 3> curves{};

  using Entries = std::span<const HeldOutScores::Entry>;

  void add_sigmoids(Entries entries, std::span<const Triple> terms, std::span<const float> logits,
                    double weight) {
    for (size_t k = 0; k < entries.size(); ++k) {
      const float truth = entries[k].is_true ? 1 : 0;
      const double chance = sigmoid(logits[k]);
      const double mass = weight * entries[k].labels;
      loss += mass * logistic_loss(logits[k], truth);
      for (size_t i = 0; i < 3; ++i) {
        slopes[i] += mass * (chance - truth) * terms[k][i];
        for (size_t j = 0; j < 3; ++j)
          curves[i][j] += mass * chance * (1 - chance) * terms[k][i] * terms[k][j];
      }
    }
  }

  void add_softmax(Entries entries, std::span<const Triple> terms, std::span<const float> logits,
                   double weight) {
    std::vector<float> chances(logits.begin(), logits.end());
    for (size_t k = 0; k < entries.size(); ++k) chances[k] += std::log(entries[k].labels);
    const double log_sum = vector_ops<float>().softmax(chances);
    double mean = 0;
    double variance = 0;
    for (size_t k = 0; k < entries.size(); ++k) mean += chances[k] * terms[k][0];
    for (size_t k = 0; k < entries.size(); ++k)
      variance += chances[k] * (terms[k][0] - mean) * (terms[k][0] - mean);
    for (size_t k = 0; k < entries.size(); ++k) {
      if (!entries[k].is_true) continue;
      loss += weight * (log_sum - logits[k]);
      slopes[0] += weight * (mean - terms[k][0]);
      curves[0][0] += weight * variance;
    }
  }

  // curves^-1 * slopes, by Gauss-Jordan elimination; the curves are positive definite.
  std::array<double, 3> newton_step() const {
    auto [rows, step] = std::pair(curves, slopes);
    for (size_t pivot = 0; pivot < 3; ++pivot) {
      for (size_t i = 0; i < 3; ++i) {
        const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
        for (size_t j = 0; j < 3; ++j) rows[i][j] -= factor * rows[pivot][j];
        step[i] -= factor * step[pivot];
      }
    }
    for (size_t i = 0; i < 3; ++i) step[i] /= rows[i][i];
    return step;
  }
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
  if (values.size() != 3 || !std::isfinite(values[0] + values[1] + values[2])) {
    throw Error("the model's calibration is not three numbers; the file is damaged");
  }
  std::copy(values.begin(), values.end(), factors_.begin());
}

void Calibration::store(Model& model) const {
  model.tensors[kCalibrationTensor] = Tensor::of(std::vector(factors_.begin(), factors_.end()));
  model.facts[kLabelKindFact] = exclusive_ ? "exclusive" : "independent";
}

Calibration::Triple Calibration::terms_of(float score) const {
  constexpr float kNearlySure = -1e-7;
  const auto log_probability = [this](float raw) {
    if (scale_ == Scale::log_probability) return raw;
    return scale_ == Scale::hinge ? hinge_log_probability(raw) : -softplus(-raw);
  };
  if (exclusive_) return {log_probability(score), 0, 0};
  const float log_of_rest = scale_ == Scale::log_probability
                                ? std::log(-std::expm1(std::min(score, kNearlySure)))
                                : log_probability(-score);
  return {log_probability(score), -log_of_rest, 1};
}

float Calibration::logit_of(const Triple& terms) const {
  return factors_[0] * terms[0] + factors_[1] * terms[1] + factors_[2] * terms[2];
}

void Calibration::to_probabilities(std::span<float> scores) const {
  for (float& score : scores) score = logit_of(terms_of(score));
  if (exclusive_) {
    vector_ops<float>().softmax(scores);
  } else {
    for (float& score : scores) score = sigmoid(score);
  }
}

Calibration::Derivatives Calibration::measure(const HeldOutScores& held_out,
                                              std::span<const Triple> terms) const {
  constexpr Triple kFaceValue = {1, 1, 0};
  Derivatives sum;
  for (size_t i = 0; i < 3; ++i) {
    const double distance = factors_[i] - kFaceValue[i];
    sum.loss += kPull / 2 * distance * distance;
    sum.slopes[i] = kPull * distance;
    sum.curves[i][i] = kPull;
  }
  std::vector<float> logits;
  for (size_t record = 0; record < held_out.size(); ++record) {
    const auto entries = held_out[record];
    const auto own = terms.subspan(held_out.offsets[record], entries.size());
    const double weight = held_out.weights[record];
    logits.clear();
    for (const Triple& triple : own) logits.push_back(logit_of(triple));
    if (exclusive_) {
      sum.add_softmax(entries, own, logits, weight);
    } else {
      sum.add_sigmoids(entries, own, logits, weight);
    }
  }
  return sum;
}

// Newton's method on a convex loss. A step that does not help is halved.
void Calibration::fit(const HeldOutScores& held_out) {
  std::vector<Triple> terms;
  terms.reserve(held_out.entries.size());
  for (const HeldOutScores::Entry& entry : held_out.entries) terms.push_back(terms_of(entry.score));
  Derivatives at = measure(held_out, terms);
  double reach = 1;
  for (size_t round = 0; round < kMostSteps; ++round) {
    const std::array<double, 3> step = at.newton_step();
    Calibration next = *this;
    double moved = 0;
    for (size_t i = 0; i < 3; ++i) {
      const double least = i < 2 ? kLeastSlope : -INFINITY;  // so that the order stays
      next.factors_[i] = static_cast<float>(std::max(factors_[i] - reach * step[i], least));
      moved += std::abs(next.factors_[i] - factors_[i]);
    }
    if (moved < kSettled) return;
    const Derivatives there = next.measure(held_out, terms);
    const bool helps = there.loss < at.loss;
    if (helps) std::tie(*this, at) = std::pair(next, there);
    reach = helps ? 1 : reach / 2;
  }
}

bool has_exclusive_labels(const Model& model) {
  const auto kind = model.facts.find(kLabelKindFact);
  if (kind != model.facts.end()) return kind->second == "exclusive";
  return model.options.loss != LossKind::one_vs_all &&
         model.options.loss != LossKind::negative_sampling;
}

}  // namespace wordkiln
