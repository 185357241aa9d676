// Filtering shards with a classifier.

#pragma once

#include <string>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/filter/settings.h"
#include "wordkiln/wordkiln.h"

namespace wordkiln {

// Copies the records that pass from each file under `paths` to one of the same name in `directory`,
// byte for byte and with its compression. In a cluster every rank calls this, takes its share of
// the files, and gets the counts of all.
WORDKILN_EXPORT FilterCounts filter(const TrainedModel& model,
                                    const std::vector<std::string>& paths,
                                    const std::string& directory, const FilterOptions& options,
                                    const Context& context = {});

}  // namespace wordkiln
