#pragma once

#include "wordkiln/data/source.h"

namespace wordkiln {

// Under `group_by`, a record for each group of `events`, whose id is the group and whose tokens are
// its items in order. Otherwise `events` itself. They must have been read with these options.
Source grouped(Source events, InputOptions options);

}  // namespace wordkiln
