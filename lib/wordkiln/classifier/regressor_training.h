#pragma once

#include "wordkiln/kind/kind.h"

namespace wordkiln {

// What the Trainer's options leave at `auto` it chooses on held-out records.
Trainer prepare_regressor(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context);

}  // namespace wordkiln
