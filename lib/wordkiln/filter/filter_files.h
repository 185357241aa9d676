#pragma once

#include <span>
#include <string>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/settings.h"
#include "wordkiln/model/predictor.h"

namespace wordkiln {

// Copies the records that pass, byte for byte and with each input's compression. Each output is
// written atomically, and does not depend on the number of threads. Ranks share the files out, and
// each gets the counts of all.
FilterCounts filter_files(const Predictor& predictor, std::span<const std::string> paths,
                          const std::string& directory, const FilterOptions& options,
                          const Context& context);

}  // namespace wordkiln
