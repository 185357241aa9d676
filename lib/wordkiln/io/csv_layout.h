#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/fields.h"

namespace wordkiln {

// How a table is laid out.
struct CsvLayout {
  char delimiter = ',';
  uint64_t preamble_lines = 0;      // the header, and titles and blank lines above the data
  std::vector<std::string> header;  // empty if there is none
  size_t width = 0;                 // without empty columns at the end
  Fields fields;
};

// Works the layout out from the first rows, without consuming them. Throws Error, listing the
// columns, where they leave it unclear.
CsvLayout find_csv_layout(LineReader& lines, const InputOptions& options, Reading reading);

// Whether a file that begins with this line is surely a table.
bool begins_a_table(std::string_view line);

}  // namespace wordkiln
