#pragma once

#include <string>

#include "wordkiln/data/source.h"

namespace wordkiln {

// `from_arrow`, with a name for messages.
Source from_named_arrow(ArrowArrayStream& stream, InputOptions options, const std::string& name);

}  // namespace wordkiln
