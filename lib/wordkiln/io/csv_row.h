#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// The delimiter of a table with a single column, in which a comma is just a comma.
inline constexpr char kNoDelimiter = '\n';

struct CsvDialect {
  static constexpr char kNone = '\n';  // no line holds it

  char delimiter = ',';
  char quote = '"';
  char escape = kNone;  // makes a quote, a delimiter or itself an ordinary character
};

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

  explicit CsvRow(CsvDialect dialect) : dialect_(dialect) {}

  State start(std::string_view line);
  // `offset` is where the line starts in its row.
  State resume(std::string_view line, size_t offset = 0);
  // Splits a line whose quotes are ordinary characters, as in much tab-separated data.
  State start_unquoted(std::string_view line);
  bool quotes_are_optional() const {
    return dialect_.delimiter == '\t' || dialect_.delimiter == kNoDelimiter;
  }

  std::span<const std::string> cells() const { return std::span(cells_).first(size_); }
  // The number of cells, not counting empty ones at the end.
  size_t filled_width() const;
  bool was_trimmed(size_t cell) const { return extents_[cell].trimmed; }
  // The offset in the row at which a cell ends.
  size_t end_of(size_t cell) const { return extents_[cell].end; }

 private:
  struct Extent {
    size_t end = 0;
    bool trimmed = false;
  };

  State split(std::string_view line, size_t offset, bool inside_quotes, bool quoting);
  bool take_until(char stop, std::string_view& line, std::string& cell) const;
  bool take_quoted(std::string_view& line, std::string& cell) const;
  bool add_cell();
  std::string_view skip_padding(std::string_view text) const;

  CsvDialect dialect_;
  std::vector<std::string> cells_;  // the first `size_` are in use
  std::vector<Extent> extents_;
  size_t size_ = 0;
};

}  // namespace wordkiln
