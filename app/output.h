#pragma once

#include <string_view>
#include "wordkiln/output.h"

// Standard output. It is buffered, and flushed when the command ends. A failed write throws Error.
namespace wordkiln::app {

void print(std::string_view text);
void flush_output();
bool output_is_terminal();

}  // namespace wordkiln::app
