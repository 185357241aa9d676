#pragma once

#include <span>

#include "wordkiln/eval/evaluation.h"
#include "wordkiln/model/calibration.h"
#include "wordkiln/tasks/classifier_data.h"

namespace wordkiln {

// One run of the training loop over `visits`, with nothing in `options` left to choose. The model
// comes back with its weights not yet packed. Several runs may share `data` at once.
Model run_classifier(const ClassifierData& data, std::span<const Visit> visits,
                     const Options& options, const Calibration& calibration, Validator validate,
                     Progress& progress);

}  // namespace wordkiln
