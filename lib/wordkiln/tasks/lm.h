#pragma once

#include "wordkiln/tasks/task.h"

namespace wordkiln {

// A next-word model.
Options lm_defaults();
Trainer prepare_lm(const Options& options, Progress& progress);

}  // namespace wordkiln
