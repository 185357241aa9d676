#pragma once

#include <string>
#include <vector>

namespace wordkiln::app {

using TableRow = std::vector<std::string>;

// Prints rows in aligned columns: the first `left_columns` to the left, the others to the right.
// Cells are made printable.
void print_table(std::vector<TableRow> rows, size_t left_columns = 1);

}  // namespace wordkiln::app
