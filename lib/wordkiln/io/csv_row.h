#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// The delimiter of a table with a single column, in which a comma is just a comma.
inline constexpr char kNoDelimiter = '\n';

// Splits a row of a table into cells, a line at a time. Spaces around a cell are dropped unless
// they are inside its quotes.
class CsvRow {
 public:
  enum class State {
    complete,
    open,  // a quoted cell goes on in the next line
    stray_quote,
    too_wide,
  };

  explicit CsvRow(char delimiter) : delimiter_(delimiter) {}

  State start(std::string_view line);
  State resume(std::string_view line);
  // Splits a line whose quotes are ordinary characters, as in much tab-separated data.
  State start_unquoted(std::string_view line);
  bool quotes_are_optional() const { return delimiter_ == '\t' || delimiter_ == kNoDelimiter; }

  std::span<const std::string> cells() const { return std::span(cells_).first(size_); }
  // The number of cells, not counting empty ones at the end.
  size_t filled_width() const;
  bool was_trimmed(size_t cell) const { return trimmed_[cell]; }

 private:
  State split(std::string_view line, bool inside_quotes, bool quoting);
  bool add_cell();
  std::string_view skip_padding(std::string_view text) const;

  char delimiter_;
  std::vector<std::string> cells_;  // the first `size_` are in use
  std::vector<bool> trimmed_;
  size_t size_ = 0;
};

}  // namespace wordkiln
