#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "wordkiln/classifier/calibration.h"
#include "wordkiln/classifier/data.h"

namespace wordkiln {

struct Split {
  std::vector<uint32_t> trained;
  std::vector<uint32_t> held_out;
};

// Holds out one example in `stride`, evenly over the labels, and never a label's only one. Each
// `fold` below `stride` holds out others. At most `most_examples` take part.
Split split_examples(const Examples& examples, size_t stride, size_t fold, size_t most_examples,
                     uint64_t seed);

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
