#pragma once

#include <optional>
#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/model/model.h"
#include "wordkiln/train/plan.h"

namespace wordkiln {

// The key by which a checkpoint knows its input again.
inline constexpr const char* kInputHashKey = "input_hash";

// Where a run keeps its checkpoint; empty if it has no output.
std::string checkpoint_path(const Options& options);

// Nothing if there is no such file. Its tables are raw: their decay is still owed.
std::optional<Model> load_checkpoint(const std::string& path);

// The checkpoint that a run with these options goes on from: none without `resume`, or if
// there is no such file. A kind that chose options from the data takes them from here again.
std::optional<Model> find_checkpoint(const Options& options);

// What can be told before the input is read, which may take long. Throws UsageError if the run
// would resume with other options, and warns if it would replace a checkpoint without resuming.
void check_before_reading(const Options& options, bool has_initial_model, const Context& context);

// Detaches the checkpoint's state for the run that trains `model` by `plan`. Throws, naming the
// difference, if the checkpoint was made with other options or data.
TrainerState take_state(Model& checkpoint, const Model& model, const Plan& plan,
                        uint64_t total_steps);

}  // namespace wordkiln
