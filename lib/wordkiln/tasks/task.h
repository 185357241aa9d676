#pragma once

#include <functional>

#include "wordkiln/base/progress.h"
#include "wordkiln/model/model.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// The options of a kind of model, before any config or flag.
Options default_options(ModelKind kind);

// Trains a model on input that has been read. It may be called many times, with options that differ
// from the first only in what does not change how the input is encoded.
using Trainer = std::function<Model(const Options&, Progress&)>;

// Reads and encodes the input. `progress` must outlive the result.
Trainer prepare_training(const Options& options, Progress& progress);

// Reads the input and trains the model that `options` describe. Saving it is left to the caller.
Model train_model(const Options& options, Progress& progress);

}  // namespace wordkiln
