#pragma once

#include "wordkiln/base/progress.h"
#include "wordkiln/model/model.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// How many times over a run holds its tables, at its peak.
size_t table_copies(const Options& options);

// The one training loop. `model` arrives with its options, vocabularies and constant tensors, and
// leaves with the plan's tables and a history too. The rate falls linearly from `lr` to 0.
//
// The loop obeys epochs, lr, l1, l2, seed, threads, deterministic, checkpoint_every and resume. A
// run whose `output` is empty is a trial: it neither reads nor writes a checkpoint.
void run_training(Model& model, Plan plan, Progress& progress);

}  // namespace wordkiln
