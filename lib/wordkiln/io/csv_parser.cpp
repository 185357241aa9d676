#include <algorithm>
#include <map>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_layout.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

using State = CsvRow::State;

// A table with any delimiter. A malformed row whose quote is never closed is blamed on its first
// line alone, and the others are read again: it must not swallow good rows.
class CsvParser final : public RecordParser {
 public:
  CsvParser(LineReader& lines, const InputOptions& options, Reading reading)
      : lines_(lines),
        reading_(reading),
        options_(options),
        layout_(find_csv_layout(lines, options, reading)),
        row_(layout_.dialect) {
    if (layout_.first_row_line > 0) {
      lines_.progress().note(
          fmt::format("{}: no header, so line {} is data; column {} is the text. If that line is a "
                      "header, give its names",
                      lines_.name(), layout_.first_row_line, layout_.fields.text[0] + 1));
    }
    if (options.label_from == LabelFrom::positions) label_names_ = label_column_names(options);
    for (const size_t column : layout_.fields.label_columns) {
      label_names_.push_back(has_header() ? label_of_column(layout_.header[column], options)
                                          : std::to_string(column + 1));
    }
    for (std::string_view line;
         lines_.line_number() < layout_.preamble_lines && lines_.next(line);) {
      preamble_ += with_ending(line, lines_);
    }
    next_line_ = lines_.line_number() + 1;
  }

  bool next(Record& record) override {
    while (start_row()) {
      record.error = read_row();
      raw_ = std::string_view(held_).substr(row_begin_, read_ - row_begin_);
      record.line = row_line_;
      blame_bad_line(record);
      if (!record.error.empty()) return true;
      if (!is_data() && !lines_.holds_requests()) continue;
      record.error = is_data() ? fill(record) : "the row is empty, or repeats the header";
      return true;
    }
    return false;
  }

  // Before any unnamed columns at the end, which not every row need have.
  size_t end_of_fields() const override { return row_.end_of(layout_.width - 1); }
  size_t read_ahead() const override { return held_.size() - read_; }
  CsvDialect dialect() const override { return layout_.dialect; }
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
    if (!lines_.next_unchecked(line)) return false;
    if (!lines_.problem().empty()) bad_lines_[lines_.line_number()] = lines_.problem();
    held_ += with_ending(line, lines_);
    return true;
  }

  bool has_line() { return read_ < held_.size() || hold_line(); }

  // A line that is not text spoils all of its row.
  void blame_bad_line(Record& record) {
    if (bad_lines_.empty() || bad_lines_.begin()->first >= next_line_) return;
    std::tie(record.line, record.error) = *bad_lines_.begin();
    bad_lines_.erase(bad_lines_.begin(), bad_lines_.lower_bound(next_line_));
  }

  // The next line of `held_`, without its ending.
  std::string_view take_line() {
    const std::string_view rest = std::string_view(held_).substr(read_);
    const bool only_lf =
        lines_.holds_requests() || options_.encoding == kRawEncoding;  // as `lines_`
    const size_t size = only_lf ? std::min(rest.find('\n'), rest.size()) : find_line_ending(rest);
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
    const State at_first = row_.start(line);
    State state = at_first;
    if (state == State::open && !lines_.holds_requests()) {
      state = read_quoted_lines(is_whole_tab_row(line));
    }
    if (state == State::complete && fits(row_)) return {};
    std::string problem = describe(state);
    const std::string_view first_line = rewind_to_first_line();
    if (row_.quotes_are_optional() && row_.start_unquoted(first_line) == State::complete &&
        fits(row_)) {
      return {};
    }
    std::string advice = advise_dialect(first_line);
    if (!advice.empty()) return advice;
    if (at_first != State::complete && has_odd_quotes(first_line) &&
        lines_.bad_records() == BadRecords::skip) {
      skip_rest_of_cell();
    }
    return problem;
  }

  // Where the first line and a later one are each a whole row, the quote was a plain character.
  State read_quoted_lines(bool first_is_whole) {
    State state = State::open;
    while (state == State::open && row_.cells().size() <= layout_.columns &&
           read_ - row_begin_ <= kLongestRecord && has_line()) {
      const size_t offset = read_ - row_begin_;
      const std::string_view line = take_line();
      if (first_is_whole && is_whole_tab_row(line)) break;
      state = row_.resume(line, offset);
    }
    return state;
  }

  bool has_odd_quotes(std::string_view line) const {
    return std::count(line.begin(), line.end(), layout_.dialect.quote) % 2 == 1;
  }

  // The next line whose quotes do not pair up either ends this row or begins another.
  void skip_rest_of_cell() {
    while (read_ - row_begin_ <= kLongestRecord && has_line()) {
      const std::string_view line = take_line();
      if (!has_odd_quotes(line)) continue;
      const std::string_view after = line.substr(line.rfind(layout_.dialect.quote) + 1);
      if (trim(after).empty() || after.starts_with(layout_.dialect.delimiter)) return;
      break;
    }
    rewind_to_first_line();
  }

  // The options under which a malformed line would be a good row, if there are any.
  std::string advise_dialect(std::string_view line) const {
    const auto fits_with = [&](char quote_mark, char escape) {
      CsvRow row({layout_.dialect.delimiter, quote_mark, escape});
      return row.start(line) == State::complete && fits(row);
    };
    const auto [delimiter, quote_mark, escape] = layout_.dialect;
    const bool has_single_quotes = std::count(line.begin(), line.end(), '\'') > 1;
    if (has_single_quotes && fits_with('\'', escape)) {
      return message("the row fits only if its cells are in single quotes; pass $quote \"'\"");
    }
    if (fits_with(quote_mark, '\\')) {
      return message("the row fits only if a backslash escapes what follows; pass $escape '\\'");
    }
    if (has_single_quotes && fits_with('\'', '\\')) {
      return message(
          "the row fits only with single quotes and backslashes; pass $quote \"'\" $escape '\\'");
    }
    return {};
  }

  bool is_whole_tab_row(std::string_view line) const {
    const size_t tabs = std::count(line.begin(), line.end(), '\t');
    return layout_.dialect.delimiter == '\t' && tabs + 1 >= layout_.width;
  }

  bool fits(const CsvRow& row) const {
    const size_t filled = row.filled_width();
    const size_t cells = row.cells().size();
    return filled == 0 ||
           (cells >= layout_.width && (filled <= layout_.width || cells <= layout_.columns));
  }

  std::string describe(State state) const {
    if (read_ - row_begin_ > kLongestRecord) return record_too_long();
    if (state == State::too_wide) {
      return fmt::format("the row has more than the limit of {} columns", kMostColumns);
    }
    if (state == State::complete && next_line_ == row_line_ + 1) {
      const size_t filled = row_.filled_width();
      return fmt::format(
          "expected {} columns but found {}; quote any cell that holds {}", layout_.width,
          filled > layout_.width ? filled : row_.cells().size(),
          filled > layout_.width ? quote({&layout_.dialect.delimiter, 1}) : "a newline");
    }
    return message(
        "a quoted cell is not closed properly, or its row has the wrong number of columns; write a "
        "quote inside a cell twice, or pass $quote none if no cell is quoted");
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
      std::string problem =
          set_weight(record, cells[*fields.weight], layout_.dialect.delimiter == ';');
      if (!problem.empty()) return problem;
    }
    for (const size_t column : fields.text) add_text(record, cells[column]);
    if (fields.id) record.id = cells[*fields.id];
    if (fields.order) record.order = cells[*fields.order];
    if (row_.filled_width() > layout_.width) warn_of_unnamed_cell();
    return fill_labels(record);
  }

  std::string fill_labels(Record& record) {
    const auto cells = row_.cells();
    const Fields& fields = layout_.fields;
    std::string problem;
    for (size_t i = 0; i < fields.label_columns.size() && problem.empty(); ++i) {
      problem = add_label_by_share(record, label_names_[i], cells[fields.label_columns[i]]);
    }
    if (!fields.label) return problem;
    const std::string& cell = cells[*fields.label];
    if (options_.label_from == LabelFrom::positions) {
      return add_labels_by_position(record, split_shares(cell), label_names_);
    }
    add_labels(record, cell, options_.label_separator);
    if (row_.was_trimmed(*fields.label)) warn_of_spaces(cell);
    return {};
  }

  void warn_of_unnamed_cell() {
    if (std::exchange(warned_of_unnamed_, true)) return;
    lines_.progress().warn(
        fmt::format("{}: left out {} and any other cell under a column with no name",
                    lines_.place(row_line_), quote(row_.cells()[row_.filled_width() - 1])));
  }

  void warn_of_spaces(std::string_view label) {
    if (label.empty() || std::exchange(warned_of_spaces_, true)) return;
    lines_.progress().warn(fmt::format(
        "{}:{}: dropped the spaces around the label {} and any like it; quotes keep them",
        lines_.name(), row_line_, quote(label)));
  }

  LineReader& lines_;
  Reading reading_;
  InputOptions options_;
  CsvLayout layout_;
  CsvRow row_;
  std::vector<std::string> label_names_;  // of the label columns, or of the positions

  std::string held_;      // the lines of this row, and any that are to be read again
  size_t row_begin_ = 0;  // offsets in `held_`
  size_t read_ = 0;
  uint64_t row_line_ = 0;  // the numbers of the lines at those offsets
  uint64_t next_line_ = 0;
  std::map<uint64_t, std::string> bad_lines_;  // what is wrong with those of `held_`
  bool warned_of_unnamed_ = false;
  bool warned_of_spaces_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> make_csv_parser(LineReader& lines, const InputOptions& options,
                                              Reading reading) {
  return std::make_unique<CsvParser>(lines, options, reading);
}

}  // namespace wordkiln
