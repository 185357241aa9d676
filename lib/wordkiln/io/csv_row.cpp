#include "wordkiln/io/csv_row.h"

#include "wordkiln/base/strings.h"
#include "wordkiln/io/limits.h"

namespace wordkiln {
namespace {

// Moves quoted text from `line` to `cell`. Returns whether the closing quote was there.
bool take_quoted(std::string_view& line, std::string& cell) {
  while (true) {
    const size_t quote = line.find('"');
    cell += line.substr(0, quote);
    if (quote == std::string_view::npos) return false;
    line.remove_prefix(quote + 1);
    if (!line.starts_with('"')) return true;
    cell += '"';
    line.remove_prefix(1);
  }
}

}  // namespace

CsvRow::State CsvRow::start(std::string_view line) {
  size_ = 0;
  return split(line, false, true);
}

CsvRow::State CsvRow::start_unquoted(std::string_view line) {
  size_ = 0;
  return split(line, false, false);
}

CsvRow::State CsvRow::resume(std::string_view line) {
  cells_[size_ - 1] += '\n';
  return split(line, true, true);
}

size_t CsvRow::filled_width() const {
  size_t width = size_;
  while (width > 0 && cells_[width - 1].empty()) --width;
  return width;
}

CsvRow::State CsvRow::split(std::string_view line, bool inside_quotes, bool quoting) {
  for (;; inside_quotes = false) {
    if (!inside_quotes) {
      if (!add_cell()) return State::too_wide;
      if (const auto rest = skip_padding(line); quoting && rest.starts_with('"')) {
        line = rest.substr(1);
        inside_quotes = true;
      }
    }
    std::string& cell = cells_[size_ - 1];
    if (inside_quotes) {
      if (!take_quoted(line, cell)) return State::open;
      line = skip_padding(line);
      if (!line.empty() && line.front() != delimiter_) return State::stray_quote;
    } else {
      const std::string_view text = line.substr(0, line.find(delimiter_));
      cell = trim(text);
      trimmed_[size_ - 1] = cell.size() != text.size();
      line.remove_prefix(text.size());
    }
    if (line.empty()) return State::complete;
    line.remove_prefix(1);
  }
}

bool CsvRow::add_cell() {
  if (size_ == kMostColumns) return false;
  if (size_ == cells_.size()) {
    cells_.emplace_back();
    trimmed_.push_back(false);
  }
  cells_[size_].clear();
  trimmed_[size_++] = false;
  return true;
}

std::string_view CsvRow::skip_padding(std::string_view text) const {
  while (!text.empty() && text.front() != delimiter_ && is_ascii_space(text.front())) {
    text.remove_prefix(1);
  }
  return text;
}

}  // namespace wordkiln
