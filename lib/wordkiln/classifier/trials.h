#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/classifier/calibration.h"
#include "wordkiln/classifier/data.h"
#include "wordkiln/classifier/folds.h"

namespace wordkiln {

// How many models with any of these options may train at once, within a bound on their memory.
size_t models_side_by_side(const ClassifierData& data, std::span<const Options> wave,
                           size_t threads);

// Adds what `model` makes of the examples `ids` to `scores`.
void score_held_out(const Model& model, const ClassifierData& data, std::span<const uint32_t> ids,
                    std::span<const float> weights, HeldOutScores& scores, const Context& context);

struct Choice {
  Options options;  // with nothing left at `auto`
  Calibration calibration;
  std::optional<double> precision;  // at 1, on held-out records, if there were trials
};

// Trains the candidates for `options` on part of the data, and takes the one that does best on the
// rest. Each trial has one thread, so the choice does not depend on how many there are. With only
// one candidate, it is tried only if `must_calibrate`.
Choice choose_by_trials(const ClassifierData& data, const Options& options,
                        std::span<const float> weights, bool must_calibrate,
                        const Context& context);

}  // namespace wordkiln
