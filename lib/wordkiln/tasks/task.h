#pragma once

#include "wordkiln/base/progress.h"
#include "wordkiln/model/model.h"
#include "wordkiln/options/options.h"

namespace wordkiln {

// The options of a kind of model, before any config or flag.
Options default_options(ModelKind kind);

// Reads the input and trains the model that `options` describe. Saving it is left to the caller.
Model train_model(const Options& options, Progress& progress);

}  // namespace wordkiln
