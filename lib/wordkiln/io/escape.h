#pragma once

#include <string>
#include <string_view>

namespace wordkiln {

// Each function appends a user's text to `out` so that it stays one piece of text.

// Tabs, newlines and other control characters become \t, \n, \r and \xNN. Safe for a terminal.
void append_tsv(std::string& out, std::string_view text);

// Quoted where needed. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
void append_csv(std::string& out, std::string_view text);

}  // namespace wordkiln
