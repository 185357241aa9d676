#pragma once

#include <span>
#include <string>
#include <string_view>
#include "wordkiln/base/export.h"

namespace wordkiln {

// Each function appends a user's text to `out` so that it stays one piece of text.

// Tabs, newlines and other control characters become \t, \n, \r and \xNN. Safe for a terminal.
WORDKILN_EXPORT void append_printable(std::string& out, std::string_view text);

// The same, and a backslash is doubled, so that two texts never look alike.
WORDKILN_EXPORT void append_tsv(std::string& out, std::string_view text);

// Quoted where needed. A cell that a spreadsheet would run as a formula gets a leading apostrophe.
WORDKILN_EXPORT void append_csv(std::string& out, std::string_view text, char quote_mark = '"');

// Appends the numbers with the fewest digits that read back exactly.
WORDKILN_EXPORT void append_numbers(std::string& out, std::span<const float> numbers,
                                    char separator);

}  // namespace wordkiln
