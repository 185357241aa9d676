#pragma once

#include "wordkiln/kind/kind.h"
#include "wordkiln/tune/settings.h"

namespace wordkiln {

// Searches from `start` for the options that score best on `valid`, or else on a held-out
// part of the input. A request to stop ends the search with the best so far. The model's options
// train it again. Throws Error if no trial ends in time.
Model search_options(const Source& input, std::span<const Source> valid,
                     const InitialModel& initial, const Options& start,
                     const TuneSettings& settings, const Context& context);

}  // namespace wordkiln
