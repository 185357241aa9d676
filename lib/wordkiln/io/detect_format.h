#pragma once

#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// A file's format, from the options, its name and its first lines, which stay unread.
InputFormat detect_format(LineReader& lines, const InputOptions& options, Reading reading);

}  // namespace wordkiln
