#pragma once

#include <string>

#include "wordkiln/options.h"

// Running as one of the tasks that mpirun, srun or another launcher has started.
namespace wordkiln::app {

bool is_launched();

// Warns if there are other tasks, but this one has not joined them.
void warn_of_other_tasks(const Context& context);

// The same, and then only the first of those tasks to ask may write `output`. The others throw.
void claim_output(const std::string& output, const Context& context);

// Warns if a rank has one core, and more were not ruled out. All ranks must call it.
void warn_of_binding(size_t threads, const Context& context);

// A launcher may kill a second after its SIGTERM, which is too soon to save a large model. So its
// runs keep checkpoints even if none were asked for.
Options with_launcher_checkpoints(Options options);

}  // namespace wordkiln::app
