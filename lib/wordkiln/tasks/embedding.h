#pragma once

#include "wordkiln/tasks/task.h"

namespace wordkiln {

// Word vectors, by skip-gram or CBOW.
Options embedding_defaults();
Trainer prepare_embedding(const Options& options, Progress& progress);

}  // namespace wordkiln
