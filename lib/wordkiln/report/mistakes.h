#pragma once

#include <string>

#include "wordkiln/eval/evaluation.h"

namespace wordkiln {

// Scores a classifier on a labelled file as `eval --per-label` does, and in the same pass adds the
// breakdowns "calibration", "thresholds", "confusions" and "mistakes".
Evaluation study_mistakes(const Model& model, const std::string& path, EvalOptions options,
                          Progress& progress);

}  // namespace wordkiln
