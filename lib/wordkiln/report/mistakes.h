#pragma once

#include <string>

#include "wordkiln/eval/test_set.h"

namespace wordkiln {

// Scores a classifier on a labelled file as `eval --per-label` does, and in the same pass adds the
// breakdowns "calibration", "thresholds", "confusions" and "mistakes".
Evaluation study_mistakes(const Model& model, TestInput& input, EvalOptions options,
                          const Context& context);

}  // namespace wordkiln
