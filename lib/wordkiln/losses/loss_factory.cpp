#include "wordkiln/losses/loss_factory.h"

#include "wordkiln/losses/hsigmoid.h"
#include "wordkiln/losses/linear_softmax.h"
#include "wordkiln/losses/negative_sampling.h"
#include "wordkiln/losses/one_vs_all.h"
#include "wordkiln/losses/softmax.h"

namespace wordkiln {

LossFactory::LossFactory(LossSettings settings, std::span<const uint64_t> counts)
    : settings_(std::move(settings)), classes_(counts.size()) {
  if (settings_.kind == LossKind::negative_sampling)
    noise_.emplace(counts, settings_.noise_exponent);
  if (settings_.kind == LossKind::sampled_softmax)
    candidates_.emplace(Noise(counts, settings_.noise_exponent), settings_.samples);
}

std::unique_ptr<Loss> LossFactory::make(RowAccess* output) const {
  if (settings_.kind == LossKind::squared_error) return make_squared_error(settings_.squared_error);
  if (settings_.kind == LossKind::one_vs_all)
    return make_one_vs_all(output, classes_, settings_.binary_loss);
  if (output == nullptr) return make_linear_softmax(classes_);
  const std::span<const float> rates = settings_.rates;
  if (settings_.layout == BlockLayout::by_target) {
    return make_hsigmoid_by_target(*output, settings_.paths, rates, settings_.top_levels);
  }
  if (settings_.kind == LossKind::hsigmoid) return make_hsigmoid(*output, settings_.paths, rates);
  if (noise_) {
    const NegativeSampling loss{
        &*noise_, settings_.negatives,     settings_.samples, settings_.score_offset,
        rates,    settings_.reuses_samples};
    return settings_.layout == BlockLayout::by_window
               ? make_negative_sampling_by_window(*output, loss, settings_.radius)
               : make_negative_sampling(*output, loss);
  }
  if (candidates_) return make_sampled_softmax(*output, *candidates_, rates);
  return make_softmax(*output);
}

}  // namespace wordkiln
