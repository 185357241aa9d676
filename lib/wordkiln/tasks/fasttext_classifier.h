#pragma once

#include "wordkiln/tasks/task.h"

namespace wordkiln {

// A classifier under `compatible: fasttext`: fastText's features, model and meaning of `lr`.
Trainer prepare_fasttext_classifier(const Options& options, Progress& progress);

// Trains a pruned fastText classifier further, with the rows and labels that it has. Of `options`,
// only those for the input, epochs, lr and threads count.
Model retrain_fasttext_classifier(const Model& pruned, const Options& options, Progress& progress);

}  // namespace wordkiln
