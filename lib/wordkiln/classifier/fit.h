#pragma once

#include <span>

#include "wordkiln/classifier/calibration.h"
#include "wordkiln/classifier/data.h"

namespace wordkiln {

// With fewer threads on small data, where many would only fight over the same rows and step on
// stale ones.
Context context_for(std::span<const Visit> visits, Context context);

// One run of the training loop over `visits`, with nothing in `options` left to choose. The model
// comes back with its weights not yet packed. Several runs may share `data` at once.
Model fit_classifier(const ClassifierData& data, std::span<const Visit> visits,
                     const Options& options, const Calibration& calibration,
                     const Validator& validate, const Context& context);

}  // namespace wordkiln
