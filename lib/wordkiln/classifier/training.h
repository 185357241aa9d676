#pragma once

#include "wordkiln/kind/kind.h"

namespace wordkiln {

Options classifier_defaults();

// The Trainer may be given other options for the loss, the head and the training, but not for the
// features. What those leave at `auto` it chooses on held-out records.
Trainer prepare_classifier(const RecordSource& input, const InitialModel& initial,
                           const Options& options, const Context& context);

}  // namespace wordkiln
