#pragma once

#include <optional>
#include <string>

#include "wordkiln/model/model.h"

namespace wordkiln {

// Where a run keeps its checkpoint.
std::string checkpoint_path(const Options& options);

// The raw checkpoint that a run with these options goes on from: none without `resume`, or if
// there is no such file. A task that chose options from the data takes them from here again.
std::optional<Model> find_checkpoint(const Options& options);

// Throws UsageError, naming each difference, unless `options` are those of the checkpoint. An
// option that is still to be chosen from the data matches any value.
void require_same_options(const Model& checkpoint, const Options& options);

}  // namespace wordkiln
