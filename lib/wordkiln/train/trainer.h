#pragma once

#include "wordkiln/base/context.h"
#include "wordkiln/model/model.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// How many times over a run of this plan holds its tables, at its peak.
size_t table_copies(const Plan& plan, const Context& context);

// The one training loop. `model` arrives with its options, vocabularies and constant tensors, and
// leaves with the plan's tables and a history too.
void run_training(Model& model, Plan plan, const Context& context);

}  // namespace wordkiln
