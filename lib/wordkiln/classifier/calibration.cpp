#include "wordkiln/classifier/calibration.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "wordkiln/base/error.h"
#include "wordkiln/classifier/weights.h"
#include "wordkiln/kernels/scalar.h"
#include "wordkiln/kernels/vector_ops.h"

namespace wordkiln {
namespace {

constexpr const char* kCalibrationTensor = "calibration";

// The pull towards face value, in units of one record's log loss.
constexpr double kPull = 2;
constexpr size_t kMostSteps = 30;
constexpr double kConverged = 1e-3;

}  // namespace

float hinge_log_probability(float score, float sharpness) {
  constexpr float kFarOut = 8;  // beyond it, softplus is an exponential or a straight line
  const float x = sharpness * (1 + score);
  const float rounded = x < -kFarOut ? x : std::log(x > kFarOut ? x : std::log(1 + std::exp(x)));
  return rounded - std::log(2 * sharpness);
}

// The log loss as a function of the factors.
struct Calibration::Derivatives {
  double loss = 0;
  std::array<double, kTerms> slopes{};
  std::array<std::array<double, kTerms>, kTerms> curves{};

  using Entries = std::span<const HeldOutScores::Entry>;

  void add_sigmoids(Entries entries, std::span<const Terms> terms, std::span<const float> logits,
                    double weight) {
    for (size_t k = 0; k < entries.size(); ++k) {
      const float truth = entries[k].truth;
      const double chance = sigmoid(logits[k]);
      const double mass = weight * entries[k].labels;
      loss += mass * logistic_loss(logits[k], truth);
      for (size_t i = 0; i < kTerms; ++i) {
        slopes[i] += mass * (chance - truth) * terms[k][i];
        for (size_t j = 0; j < kTerms; ++j)
          curves[i][j] += mass * chance * (1 - chance) * terms[k][i] * terms[k][j];
      }
    }
  }

  void add_softmax(Entries entries, std::span<const Terms> terms, std::span<const float> logits,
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
      if (entries[k].truth == 0) continue;
      const double mass = weight * entries[k].truth;
      loss += mass * (log_sum - logits[k]);
      slopes[0] += mass * (mean - terms[k][0]);
      curves[0][0] += mass * variance;
    }
  }

  // curves^-1 * slopes, by Gauss-Jordan elimination; the curves are positive definite.
  std::array<double, kTerms> newton_step() const {
    auto [rows, step] = std::pair(curves, slopes);
    for (size_t pivot = 0; pivot < kTerms; ++pivot) {
      for (size_t i = 0; i < kTerms; ++i) {
        const double factor = i == pivot ? 0 : rows[i][pivot] / rows[pivot][pivot];
        for (size_t j = 0; j < kTerms; ++j) rows[i][j] -= factor * rows[pivot][j];
        step[i] -= factor * step[pivot];
      }
    }
    for (size_t i = 0; i < kTerms; ++i) step[i] /= rows[i][i];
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
  if (values.size() != kTerms || !std::isfinite(std::reduce(values.begin(), values.end()))) {
    throw Error("the model's calibration is not {} numbers; the file is damaged", kTerms);
  }
  std::copy(values.begin(), values.end(), factors_.begin());
}

void Calibration::store(Model& model) const {
  model.tensors[kCalibrationTensor] = Tensor::of(std::vector(factors_.begin(), factors_.end()));
  model.metadata[kLabelKindKey] = exclusive_ ? "exclusive" : "independent";
}

float Calibration::log_probability(float score) const {
  if (scale_ == Scale::log_probability) return score;
  return scale_ == Scale::hinge ? hinge_log_probability(score) : -softplus(-score);
}

Calibration::Terms Calibration::terms_of(float score, float log_best) const {
  constexpr float kNearlySure = -1e-7;
  const float log_own = log_probability(score);
  if (exclusive_) return {log_own};
  const float log_rest = scale_ == Scale::log_probability
                             ? std::log(-std::expm1(std::min(score, kNearlySure)))
                             : log_probability(-score);
  return {log_own, -log_rest, log_own - log_best, 1};
}

float Calibration::logit_of(const Terms& terms) const {
  return std::inner_product(terms.begin(), terms.end(), factors_.begin(), 0.0F);
}

void Calibration::to_probabilities(std::span<float> scores) const {
  if (scores.empty()) return;
  if (exclusive_) {
    for (float& score : scores) score = factors_[0] * log_probability(score);
    vector_ops<float>().softmax(scores);
    return;
  }
  const float log_best = log_probability(*std::max_element(scores.begin(), scores.end()));
  for (float& score : scores) score = sigmoid(logit_of(terms_of(score, log_best)));
}

Calibration::Derivatives Calibration::measure(const HeldOutScores& held_out,
                                              std::span<const Terms> terms) const {
  Derivatives sum;
  for (size_t i = 0; i < kTerms; ++i) {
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
    for (const Terms& own_terms : own) logits.push_back(logit_of(own_terms));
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
  constexpr double kLeast[kTerms] = {0.01, 0.01, 0, -INFINITY};  // so that the order stays
  std::vector<Terms> terms;
  terms.reserve(held_out.entries.size());
  for (size_t record = 0; record < held_out.size(); ++record) {
    float best = -INFINITY;
    for (const auto& entry : held_out[record]) best = std::max(best, entry.score);
    const float log_best = log_probability(best);
    for (const auto& entry : held_out[record]) terms.push_back(terms_of(entry.score, log_best));
  }
  Derivatives at = measure(held_out, terms);
  double reach = 1;
  for (size_t round = 0; round < kMostSteps; ++round) {
    Derivatives held = at;
    std::array<double, kTerms> step = held.newton_step();
    for (size_t i = 0; i < kTerms; ++i) {
      if (factors_[i] > static_cast<float>(kLeast[i]) || step[i] <= 0) continue;
      // A factor that presses on its bound is held there, and the others find their best without
      // it.
      held.curves[i][i] = kHuge<double>;
      step = held.newton_step();
    }
    Calibration next = *this;
    double moved = 0;
    for (size_t i = 0; i < kTerms; ++i) {
      next.factors_[i] = static_cast<float>(std::max(factors_[i] - reach * step[i], kLeast[i]));
      moved += std::abs(next.factors_[i] - factors_[i]);
    }
    if (moved < kConverged) return;
    const Derivatives there = next.measure(held_out, terms);
    const bool helps = there.loss < at.loss;
    if (helps) std::tie(*this, at) = std::pair(next, there);
    reach = helps ? 1 : reach / 2;
  }
}

}  // namespace wordkiln
