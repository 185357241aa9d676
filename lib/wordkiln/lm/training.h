#pragma once

#include "wordkiln/kind/tree_choice.h"

namespace wordkiln {

using MakePilot = Pilot (*)(PilotSettings);

Options lm_defaults();

Trainer prepare_lm(const RecordSource& input, const InitialModel& initial, const Options& options,
                   MakePilot make_pilot, const Context& context);

}  // namespace wordkiln
