#include "wordkiln/encoders/context_network.h"

#include <algorithm>
#include <cmath>

#include "wordkiln/text/corpus.h"

namespace wordkiln {
namespace {

// These are part of the model's definition: a saved model depends on them.
constexpr size_t kFadingWords = 32;
constexpr float kFade = 0.9F;
constexpr float kFirstFadingWeight = 0.4F;
constexpr float kOutputLength = 6;

constexpr size_t kMaskStarts = 4096;

template <class T>
std::vector<T*> rows_of(MatrixView<T> matrix) {
  std::vector<T*> rows(matrix.rows);
  for (size_t i = 0; i < matrix.rows; ++i) rows[i] = matrix[i];
  return rows;
}

}  // namespace

void append_context(std::span<const uint32_t> before, size_t window, uint32_t end_word,
                    IdGroups& contexts) {
  auto word = before.rbegin();
  const auto has_word = [&] { return word != before.rend() && *word != Corpus::kRecordEnd; };
  for (size_t slot = 0; slot < window; ++slot) {
    contexts.ids.push_back(has_word() ? *word++ : end_word);
    contexts.values.push_back(1);
    contexts.end_group();
  }
  float weight = kFirstFadingWeight;
  for (size_t count = 0; count < kFadingWords && has_word(); ++count, weight *= kFade) {
    contexts.ids.push_back(*word++);
    contexts.values.push_back(weight);
  }
  contexts.end_group();
}

void ContextNetwork::Buffer::reset(size_t new_rows, size_t new_cols) {
  if (storage.cols() < new_rows * new_cols) storage = Matrix<float>(1, new_rows * new_cols);
  MatrixView<float>::operator=({storage[0], new_rows, new_cols});
  std::fill_n(data, rows * cols, 0.0F);
}

void ContextNetwork::drop(double share, Random random) {
  random_ = random;
  keep_.resize(share > 0 ? 2 * kMaskStarts : 0);
  for (float& keep : keep_) keep = random_.uniform() < share ? 0 : 1 / (1 - share);
}

void ContextNetwork::mask(MatrixView<float> features) const {
  if (keep_.empty()) return;
  Random random(mask_seed_);
  for (size_t i = 0; i < features.rows; ++i) {
    for (size_t at = 0; at < features.cols; at += kMaskStarts) {
      ops_.multiply({features[i] + at, std::min(kMaskStarts, features.cols - at)},
                    &keep_[random.below(kMaskStarts)]);
    }
  }
}

MatrixView<float> ContextNetwork::as_slots(MatrixView<float> features) const {
  return {features.data, features.rows * shape_.slots(), shape_.dim};
}

void ContextNetwork::forward(const IdGroups& contexts, ContextWeights<const float> weights,
                             MatrixView<float> out) {
  mask_seed_ = random_.next();
  features_.reset(out.rows, shape_.features());
  ops_.sum_groups(as_slots(features_), contexts.offsets, weights.words, contexts.values.data());
  mask(features_);

  units_.reset(shape_.hidden, out.rows);
  ops_.dot_shared(features_, rows_of(weights.layer).data(), units_);
  for (float& unit : units_.values()) unit = (unit + std::abs(unit)) / 2;

  outputs_.reset(out.rows, shape_.dim);
  ops_.sum_shared(outputs_, rows_of(weights.projection).data(), units_);
  scales_.resize(out.rows);
  for (size_t i = 0; i < out.rows; ++i) {
    outputs_[i][shape_.dim - 1] = 0;
    scales_[i] = 1 / std::sqrt(1 + ops_.dot(outputs_.row(i), outputs_[i]));
    ops_.add_scaled({out[i], shape_.dim}, kOutputLength * scales_[i], outputs_[i]);
    out[i][shape_.dim - 1] = 1;
  }
}

void ContextNetwork::backward(const IdGroups& contexts, ContextWeights<float> weights,
                              MatrixView<const float> change) {
  // Through the scaling, in place: it passes on only what does not lengthen the output.
  for (size_t i = 0; i < change.rows; ++i) {
    const std::span<float> output = outputs_.row(i);
    const float along = ops_.dot(output, change[i]) * scales_[i] * scales_[i];
    ops_.shrink(output, -kOutputLength * scales_[i] * along, 0);
    ops_.add_scaled(output, kOutputLength * scales_[i], change[i]);
    output.back() = 0;
  }

  const std::vector<float*> projection = rows_of(weights.projection);
  unit_changes_.reset(shape_.hidden, change.rows);
  ops_.dot_shared(outputs_, projection.data(), unit_changes_);
  ops_.spread_shared(outputs_, projection.data(), units_);
  for (float& unit : units_.values()) unit = static_cast<float>(unit > 0);
  ops_.multiply(unit_changes_.values(), units_.data);

  const std::vector<float*> layer = rows_of(weights.layer);
  feature_changes_.reset(change.rows, shape_.features());
  ops_.sum_shared(feature_changes_, layer.data(), unit_changes_);
  ops_.spread_shared(features_, layer.data(), unit_changes_);
  mask(feature_changes_);
  ops_.spread_groups(as_slots(feature_changes_), contexts.offsets, weights.words,
                     contexts.values.data());
}

}  // namespace wordkiln
