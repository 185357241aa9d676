#pragma once

#include "wordkiln/eval/suspect.h"
#include "wordkiln/kind/kind.h"

namespace wordkiln {

// The `count` records whose labels are most likely wrong, by cross-validating a classifier with
// these options.
Audit audit_labels(const Source& input, const InitialModel& initial, Options options, size_t count,
                   const Context& context);

}  // namespace wordkiln
