#include "wordkiln/losses/shared_negatives.h"

#include <algorithm>
#include <numeric>

#include "wordkiln/kernels/scalar.h"

namespace wordkiln {
namespace {

constexpr float kBlocksRemembered = 50;
// A reused sample serves this many blocks, so far apart that no window meets it twice.
constexpr size_t kUses = 4;
constexpr size_t kReuseLag = 12;

}  // namespace

void SharedNegatives::start(Random& random) {
  draws_.emplace(*settings_.noise, random);
  blocks_ = 0;
  drawn_ = 0;
}

void SharedNegatives::draw(Block& block) {
  const size_t count = settings_.samples;
  recent_.resize(kReuseLag * count);
  const std::span<uint32_t> samples(&recent_[drawn_ % kReuseLag * count], count);
  std::span<uint32_t> fresh = samples;
  if (settings_.reuses_samples && drawn_ >= kReuseLag) {
    const size_t part = drawn_ / kReuseLag % kUses;
    fresh = samples.first(count * (part + 1) / kUses).subspan(count * part / kUses);
  }
  draws_.value().draw(fresh);
  ++drawn_;
  block.samples.assign(samples.begin(), samples.end());
}

void SharedNegatives::to_changes(const LossStep& step, std::span<const float> targets,
                                 MatrixView<float> scores, std::span<float* const> rows) {
  const float per_target =
      static_cast<float>(settings_.negatives) / static_cast<float>(settings_.samples);
  for (size_t j = 0; step.loss != nullptr && j < scores.rows; ++j) {
    for (size_t i = 0; i < scores.cols; ++i) {
      *step.loss += per_target * targets[i] * softplus(scores[j][i] + settings_.offset);
    }
  }
  measure_error(rows, step.hidden.cols);
  weights_.resize(targets.size());
  std::ranges::transform(targets, weights_.begin(),
                         [scale = -step.rate * per_target](float count) { return scale * count; });
  ops_.sigmoid_columns(scores, settings_.offset, weights_.data());
}

void SharedNegatives::measure_error(std::span<float* const> rows, size_t cols) {
  if (error_.cols() != cols) error_ = Matrix<float>(1, cols);
  if (blocks_ == 0) mean_.assign(cols, 0);
  weights_.assign(rows.size(), 1 / static_cast<float>(rows.size()));
  const size_t all[] = {0, rows.size()};
  ops_.combine_groups(error_.view(), all, rows.data(), weights_.data());
  ops_.add_scaled(error_.view().row(0), -1, mean_.data());
  blocks_ = std::min(blocks_ + 1, kBlocksRemembered);
  ops_.add_scaled(mean_, 1 / blocks_, error_[0]);
}

void SharedNegatives::add_control_variate(const LossStep& step, std::span<const float> targets,
                                          float pull) {
  const float total = std::reduce(targets.begin(), targets.end());
  if (blocks_ == 1 || total == 0) return;
  std::ranges::transform(targets, weights_.begin(),
                         [share = pull / total](float count) { return share * count; });
  const float* const error = error_[0];
  ops_.sum_shared(step.change, &error, {weights_.data(), 1, targets.size()});
}

}  // namespace wordkiln
