#include "app/table.h"

#include <algorithm>

#include "app/errors.h"
#include "app/output.h"

namespace wordkiln::app {
namespace {

size_t width_of(const std::string& cell) {
  return cell.size() -
         std::count_if(cell.begin(), cell.end(), [](char byte) { return (byte & 0xC0) == 0x80; });
}

}  // namespace

void print_table(std::vector<TableRow> rows, size_t left_columns) {
  constexpr size_t kWidest = 60;  // a longer cell sticks out instead of widening every row
  std::vector<size_t> widths;
  for (TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], std::min(width_of(row[column]), kWidest));
    }
  }
  for (const TableRow& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string& cell = row[column];
      const std::string padding(widths[column] - std::min(widths[column], width_of(cell)), ' ');
      line += "  ";
      line += column < left_columns ? cell + padding : padding + cell;
    }
    line.erase(line.find_last_not_of(' ') + 1);
    print(line += '\n');
  }
}

}  // namespace wordkiln::app
