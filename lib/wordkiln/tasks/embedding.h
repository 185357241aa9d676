#pragma once

#include "wordkiln/tasks/task.h"
#include "wordkiln/tasks/text_data.h"

namespace wordkiln {

// Word vectors, by skip-gram or CBOW.
Options embedding_defaults();
Trainer prepare_embedding(const Options& options, Progress& progress);
Model train_embedding(const TextData& data, const Options& options, Progress& progress);

}  // namespace wordkiln
