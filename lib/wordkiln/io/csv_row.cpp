#include "wordkiln/io/csv_row.h"

#include "wordkiln/base/strings.h"
#include "wordkiln/io/limits.h"

namespace wordkiln {

CsvRow::State CsvRow::start(std::string_view line) {
  size_ = 0;
  return split(line, 0, false, true);
}

CsvRow::State CsvRow::start_unquoted(std::string_view line) {
  size_ = 0;
  return split(line, 0, false, false);
}

CsvRow::State CsvRow::resume(std::string_view line, size_t offset) {
  cells_[size_ - 1] += '\n';
  return split(line, offset, true, true);
}

size_t CsvRow::filled_width() const {
  size_t width = size_;
  while (width > 0 && cells_[width - 1].empty()) --width;
  return width;
}

CsvRow::State CsvRow::split(std::string_view line, size_t offset, bool inside_quotes,
                            bool quoting) {
  for (const size_t line_end = offset + line.size();; inside_quotes = false) {
    if (!inside_quotes) {
      if (!add_cell()) return State::too_wide;
      if (const auto rest = skip_padding(line); quoting && rest.starts_with(dialect_.quote)) {
        line = rest.substr(1);
        inside_quotes = true;
      }
    }
    std::string& cell = cells_[size_ - 1];
    Extent& extent = extents_[size_ - 1];
    if (inside_quotes) {
      if (!take_quoted(line, cell)) return State::open;
      line = skip_padding(line);
      if (!line.empty() && line.front() != dialect_.delimiter) return State::stray_quote;
    } else {
      take_until(dialect_.delimiter, line, cell);
      const std::string_view trimmed = trim(cell);
      extent.trimmed = trimmed.size() != cell.size();
      if (extent.trimmed) cell = std::string(trimmed);
    }
    extent.end = line_end - line.size();
    if (line.empty()) return State::complete;
    line.remove_prefix(1);
  }
}

// Moves text from `line` to `cell`, up to a `stop` that is not escaped. False if there is none.
bool CsvRow::take_until(char stop, std::string_view& line, std::string& cell) const {
  size_t at = 0;
  if (dialect_.escape == CsvDialect::kNone) {
    at = std::min(line.find(stop), line.size());
    cell += line.substr(0, at);
  }
  for (; at < line.size() && line[at] != stop; ++at) {
    const char next = at + 1 < line.size() ? line[at + 1] : '\0';
    const bool is_special =
        next == dialect_.quote || next == dialect_.delimiter || next == dialect_.escape;
    if (line[at] == dialect_.escape && is_special) ++at;
    cell += line[at];
  }
  line.remove_prefix(at);
  return !line.empty();
}

// The same for the rest of a quoted cell, with its closing quote.
bool CsvRow::take_quoted(std::string_view& line, std::string& cell) const {
  while (take_until(dialect_.quote, line, cell)) {
    line.remove_prefix(1);
    if (!line.starts_with(dialect_.quote)) return true;
    cell += dialect_.quote;
    line.remove_prefix(1);
  }
  return false;
}

bool CsvRow::add_cell() {
  if (size_ == kMostColumns) return false;
  if (size_ == cells_.size()) {
    cells_.emplace_back();
    extents_.emplace_back();
  }
  cells_[size_].clear();
  extents_[size_++] = {};
  return true;
}

std::string_view CsvRow::skip_padding(std::string_view text) const {
  while (!text.empty() && text.front() != dialect_.delimiter && is_ascii_space(text.front())) {
    text.remove_prefix(1);
  }
  return text;
}

}  // namespace wordkiln
