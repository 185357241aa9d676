#pragma once

#include "wordkiln/embedding/names.h"
#include "wordkiln/kind/tree_choice.h"

namespace wordkiln {

Options embedding_defaults(const char* name);

Trainer prepare_embedding(const RecordSource& input, const InitialModel& initial,
                          const Options& options, const Context& context);

// A short, silent and deterministic run of CBOW.
Pilot cbow_pilot(PilotSettings settings);

}  // namespace wordkiln
