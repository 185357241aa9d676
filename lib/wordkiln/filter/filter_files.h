#pragma once

#include <span>
#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/steps.h"

namespace wordkiln {

// Copies the records that pass every step, in each input's format and compression. Each output is
// written atomically, and does not depend on the number of threads or ranks. Ranks share the files
// out, and each gets the statistics of all.
FilterStats filter_files(const Steps& steps, std::span<const std::string> paths,
                         const std::string& directory, const FilterOptions& options,
                         const Context& context);

}  // namespace wordkiln
