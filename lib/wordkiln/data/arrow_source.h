#pragma once

#include <string>

#include "wordkiln/data/source.h"

namespace wordkiln {

// `from_arrow` for the rows of the file at `path`, which messages name and which may be their
// label.
Source from_arrow_file(ArrowArrayStream& stream, InputOptions options, const std::string& path);

}  // namespace wordkiln
