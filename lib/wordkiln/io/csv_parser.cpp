#include <algorithm>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_layout.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

using State = CsvRow::State;

// A table with any delimiter. A row that spans lines and turns out malformed is blamed on its first
// line alone, and the others are read again: an unclosed quote must not swallow good rows.
class CsvParser final : public RecordParser {
 public:
  CsvParser(LineReader& lines, const InputOptions& options, Reading reading)
      : lines_(lines),
        reading_(reading),
        label_separator_(options.label_separator),
        layout_(find_csv_layout(lines, options, reading)),
        row_(layout_.delimiter) {
    for (std::string_view line;
         lines_.line_number() < layout_.preamble_lines && lines_.next(line);) {
      preamble_ += with_ending(line, lines_);
    }
    next_line_ = lines_.line_number() + 1;
  }

  bool next(Record& record) override {
    while (start_row()) {
      std::string problem = read_row();
      raw_ = std::string_view(held_).substr(row_begin_, read_ - row_begin_);
      if (problem.empty() && !is_data()) continue;
      if (problem.empty()) problem = fill(record);
      if (problem.empty()) return true;
      lines_.reject(row_line_, problem);
    }
    return false;
  }

  // Before any empty columns at the end, which not every row need have.
  size_t end_of_fields() const override {
    size_t end = RecordParser::end_of_fields();
    for (size_t cell = layout_.width; cell < row_.cells().size(); ++cell) {
      end = raw_.rfind(layout_.delimiter, end - 1);
    }
    return end;
  }
  char delimiter() const override { return layout_.delimiter; }
  bool has_header() const override { return !layout_.header.empty(); }
  bool has_field(std::string_view name) const override {
    return std::find(layout_.header.begin(), layout_.header.end(), name) != layout_.header.end();
  }

 private:
  bool start_row() {
    if (read_ == held_.size()) {
      held_.clear();
      read_ = 0;
      if (!hold_line()) return false;
      next_line_ = lines_.line_number();
    }
    row_begin_ = read_;
    row_line_ = next_line_;
    return true;
  }

  bool hold_line() {
    std::string_view line;
    if (!lines_.next(line)) return false;
    held_ += with_ending(line, lines_);
    return true;
  }

  // The next line of `held_`, without its ending.
  std::string_view take_line() {
    const std::string_view rest = std::string_view(held_).substr(read_);
    const size_t size = find_line_ending(rest);
    read_ = std::min(read_ + size + (rest.substr(size).starts_with("\r\n") ? 2 : 1), held_.size());
    ++next_line_;
    return rest.substr(0, size);
  }

  std::string_view rewind_to_first_line() {
    read_ = row_begin_;
    next_line_ = row_line_;
    return take_line();
  }

  // Splits the next row into `row_`. Returns what is wrong with it, or nothing.
  std::string read_row() {
    const std::string_view line = take_line();
    State state = row_.start(line);
    if (state == State::open) state = read_quoted_lines(is_whole_tab_row(line));
    if (state == State::complete && fits()) return {};
    std::string problem = describe(state);
    const std::string_view first_line = rewind_to_first_line();
    if (row_.quotes_are_optional() && row_.start_unquoted(first_line) == State::complete &&
        fits()) {
      return {};
    }
    return problem;
  }

  // Where the first line and a later one are each a whole row, the quote was a plain character.
  State read_quoted_lines(bool first_is_whole) {
    const uint64_t skipped = lines_.skipped();
    State state = State::open;
    while (state == State::open && row_.cells().size() <= layout_.width &&
           read_ - row_begin_ <= kLongestRecord) {
      if (read_ == held_.size() && (!hold_line() || lines_.skipped() != skipped)) break;
      const std::string_view line = take_line();
      if (first_is_whole && is_whole_tab_row(line)) break;
      state = row_.resume(line);
    }
    return state;
  }

  bool is_whole_tab_row(std::string_view line) const {
    const size_t tabs = std::count(line.begin(), line.end(), '\t');
    return layout_.delimiter == '\t' && tabs + 1 >= layout_.width;
  }

  bool fits() const {
    const size_t filled = row_.filled_width();
    return filled == 0 || (filled <= layout_.width && row_.cells().size() >= layout_.width);
  }

  std::string describe(State state) const {
    if (read_ - row_begin_ > kLongestRecord) return record_too_long();
    if (state == State::too_wide) {
      return fmt::format("the row has more than the limit of {} columns", kMostColumns);
    }
    if (state == State::complete && next_line_ == row_line_ + 1) {
      const size_t filled = row_.filled_width();
      return fmt::format("expected {} columns but found {}; quote any cell that holds {}",
                         layout_.width, filled > layout_.width ? filled : row_.cells().size(),
                         filled > layout_.width ? quote({&layout_.delimiter, 1}) : "a newline");
    }
    return "a quoted cell is not closed properly, or its row has the wrong number of columns; "
           "write a quote inside a cell as \"\"";
  }

  bool is_data() const {
    const auto cells = row_.cells().first(row_.filled_width());
    if (cells.empty()) {  // a lone "" is how a table of one column holds an empty text
      return reading_ == Reading::queries && layout_.width == 1 && trim(raw_) == "\"\"";
    }
    // Files joined with cat repeat their header.
    return cells.size() == 1 ||
           !std::equal(cells.begin(), cells.end(), layout_.header.begin(), layout_.header.end());
  }

  std::string fill(Record& record) {
    const auto cells = row_.cells();
    const Fields& fields = layout_.fields;
    if (fields.weight) {
      std::string problem = set_weight(record, cells[*fields.weight], layout_.delimiter == ';');
      if (!problem.empty()) return problem;
    }
    record.line = row_line_;
    for (const size_t column : fields.text) add_text(record, cells[column]);
    if (fields.id) record.id = cells[*fields.id];
    if (fields.label) {
      add_labels(record, cells[*fields.label], label_separator_);
      if (row_.was_trimmed(*fields.label)) warn_of_spaces(cells[*fields.label]);
    }
    return {};
  }

  void warn_of_spaces(std::string_view label) {
    if (label.empty() || std::exchange(warned_of_spaces_, true)) return;
    lines_.progress().warn(fmt::format(
        "{}:{}: dropped the spaces around the label {} and any like it; quotes keep them",
        lines_.name(), row_line_, quote(label)));
  }

  LineReader& lines_;
  Reading reading_;
  std::string label_separator_;
  CsvLayout layout_;
  CsvRow row_;

  std::string held_;      // the lines of this row, and any that are to be read again
  size_t row_begin_ = 0;  // offsets in `held_`
  size_t read_ = 0;
  uint64_t row_line_ = 0;  // the numbers of the lines at those offsets
  uint64_t next_line_ = 0;
  bool warned_of_spaces_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> make_csv_parser(LineReader& lines, const InputOptions& options,
                                              Reading reading) {
  return std::make_unique<CsvParser>(lines, options, reading);
}

}  // namespace wordkiln
