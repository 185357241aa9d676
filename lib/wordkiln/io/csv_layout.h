#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/line_reader.h"

namespace wordkiln {

// How a table is laid out.
struct CsvLayout {
  CsvDialect dialect;
  uint64_t preamble_lines = 0;      // the header, and titles and blank lines above the data
  std::vector<std::string> header;  // empty if there is none
  size_t width = 0;                 // without empty columns at the end
  size_t columns = 0;               // with them
  Fields fields;
  uint64_t first_row_line = 0;  // of a table without a header
};

// Works the layout out from the first rows, without consuming them. Throws Error, listing the
// columns, where they leave it unclear.
CsvLayout find_csv_layout(LineReader& lines, const InputOptions& options, Reading reading);

// The table that labelled data would be read as, if all its first rows fit that.
std::optional<CsvLayout> find_labelled_table(LineReader& lines, const InputOptions& options);

// Whether a file that begins with this line is surely a table.
bool begins_a_table(std::string_view line, const InputOptions& options);

// Whether the options give the text's column a number, or this line gives it a name.
bool has_text_column(std::string_view line, const InputOptions& options);

}  // namespace wordkiln
