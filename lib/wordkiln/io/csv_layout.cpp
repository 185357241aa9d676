#include "wordkiln/io/csv_layout.h"

#include <algorithm>
#include <optional>
#include <set>
#include <tuple>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

constexpr std::string_view kDelimiters = ",\t;|";
constexpr size_t kMostRowsAboveHeader = 30;
constexpr size_t kMostWordsInAName = 3;

struct Row {
  uint64_t first_line;
  uint64_t last_line;
  std::vector<std::string> cells;  // without empty ones at the end
  size_t columns;                  // with them

  size_t filled() const { return cells.size() - std::count(cells.begin(), cells.end(), ""); }
  std::string_view cell(size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : "";
  }
};

// The start of a file as one delimiter splits it, without its empty rows.
struct Sample {
  CsvDialect dialect;
  std::vector<Row> rows;

  // Whether a row's cell comes again further down, other than in a copy of the row.
  bool recurs(size_t row, size_t column) const {
    return std::any_of(rows.begin() + row + 1, rows.end(), [&](const Row& other) {
      return other.cell(column) == rows[row].cell(column) && other.cells != rows[row].cells;
    });
  }
  // The commonest number of cells, and how many rows have it.
  std::pair<size_t, size_t> usual_width() const {
    std::multiset<size_t> widths;
    for (const Row& row : rows) widths.insert(row.cells.size());
    std::pair<size_t, size_t> best;
    for (auto at = widths.begin(); at != widths.end(); at = widths.upper_bound(*at)) {
      if (widths.count(*at) >= best.second) best = {*at, widths.count(*at)};
    }
    return best;
  }
};

size_t count_words(std::string_view text) {
  size_t words = 0;
  while (!take_word(text).empty()) ++words;
  return words;
}

// Excel's `sep=;` line.
std::optional<char> declared_delimiter(std::string_view line) {
  if (line.starts_with('"')) line.remove_prefix(1);
  if (line.size() < 5 || ascii_lower(line.substr(0, 4)) != "sep=") return std::nullopt;
  const bool alone = line.find_first_not_of("\" \t,;", 5) == std::string_view::npos;
  return alone ? std::optional(line[4]) : std::nullopt;
}

std::vector<std::string_view> split_lines(std::string_view text, bool is_whole_file) {
  std::vector<std::string_view> lines;
  for (size_t end = 0; (end = find_line_ending(text)) < text.size();) {
    lines.push_back(text.substr(0, end));
    text.remove_prefix(end + (text.substr(end).starts_with("\r\n") ? 2 : 1));
  }
  if (is_whole_file) lines.push_back(text);
  return lines;
}

CsvDialect dialect_of(char delimiter, const InputOptions& options) {
  const auto character = [](std::string_view text, std::string_view option) {
    if (text.empty() || text == "none") return CsvDialect::kNone;
    if (text.size() == 1 && text.front() > ' ') return text.front();
    throw UsageError("{}: expected one ASCII character or none, not {}", option, quote(text));
  };
  CsvDialect dialect{
      delimiter,
      character(options.quote.empty() ? std::string_view("\"") : options.quote, message("$quote")),
      character(options.escape, message("$escape"))};
  if (dialect.escape == dialect.quote) dialect.escape = CsvDialect::kNone;  // doubling always works
  return dialect;
}

std::optional<size_t> column_number(std::string_view name) {
  const auto number = parse_number<size_t>(name);
  return number > size_t{0} ? number : std::nullopt;
}

Sample split_rows(std::span<const std::string_view> lines, CsvDialect dialect) {
  Sample sample{dialect, {}};
  CsvRow row(dialect);
  for (size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    if (sample.rows.empty() && declared_delimiter(lines[first])) continue;
    CsvRow::State state = row.start(lines[first]);
    while (state == CsvRow::State::open && last + 1 < lines.size()) {
      state = row.resume(lines[++last]);
    }
    if (state != CsvRow::State::complete) {
      last = first;
      row.start_unquoted(lines[first]);
    }
    const auto cells = row.cells().first(row.filled_width());
    if (!cells.empty())
      sample.rows.push_back(
          {first + 1, last + 1, {cells.begin(), cells.end()}, row.cells().size()});
  }
  return sample;
}

std::vector<Sample> split_each_way(std::span<const std::string_view> lines,
                                   const InputOptions& options) {
  const auto first = std::find_if(lines.begin(), lines.end(),
                                  [](std::string_view line) { return !trim(line).empty(); });
  if (first == lines.end()) return {};
  if (const auto declared = declared_delimiter(*first))
    return {split_rows(lines, dialect_of(*declared, options))};
  std::vector<Sample> samples;
  for (const char delimiter : kDelimiters)
    samples.push_back(split_rows(lines, dialect_of(delimiter, options)));
  return samples;
}

class LayoutFinder {
 public:
  LayoutFinder(LineReader& lines, const InputOptions& options, Reading reading)
      : lines_(lines),
        options_(options),
        reading_(reading),
        needs_label_(has_targets(reading) && has_label_field(options)) {}

  CsvLayout find() {
    const bool numbered = !options_.text_field.empty() && column_number(options_.text_field[0]);
    // Whoever sends queries down a pipe may wait for an answer before sending more.
    size_t wanted = reading_ == Reading::queries ? 1 : kDetectionBytes;
    while (true) {
      const bool is_whole_file = lines_.peek(wanted).size() < wanted;
      const bool paused = lines_.idle();
      const std::string_view text = lines_.unread().substr(0, std::max(wanted, kDetectionBytes));
      text_lines_ = split_lines(text, is_whole_file);
      samples_ = split_each_way(text_lines_, options_);
      const bool enough = is_whole_file || text.size() >= kDetectionBytes;
      if (const auto header = find_header(numbered); header && (enough || paused)) {
        return with_header(*header, numbered);
      }
      const bool has_rows = !samples_.empty() && !most_regular().rows.empty();
      if (has_rows && (enough || (numbered && paused))) return without_header(numbered);
      if (is_whole_file) return {.preamble_lines = text_lines_.size()};
      if (text.size() > kLongestRecord) throw lines_.error(1, record_too_long());
      wanted = paused ? text.size() + 1 : std::max(2 * text.size(), kDetectionBytes);
      wanted = std::min(wanted, kLongestRecord + 1);
    }
  }

  // Whether every row that `find` saw has the layout's columns.
  bool all_fit(const CsvLayout& layout) const {
    const Sample sample = split_rows(text_lines_, layout.dialect);
    return std::all_of(sample.rows.begin(), sample.rows.end(), [&](const Row& row) {
      return row.columns >= layout.width && row.cells.size() <= layout.columns;
    });
  }

 private:
  struct Header {
    const Sample* sample;
    size_t row;
  };

  // The row that names the most fields; among equals, the widest and then the highest.
  std::optional<Header> find_header(bool numbered) const {
    std::optional<Header> best;
    std::pair<size_t, size_t> best_merit;
    for (const Sample& sample : samples_) {
      for (size_t row = 0; row < std::min(sample.rows.size(), kMostRowsAboveHeader); ++row) {
        const Row& candidate = sample.rows[row];
        const size_t known =
            count_known_fields(candidate.cells, numbered ? InputOptions{} : options_);
        const std::pair merit(known, candidate.filled());
        if (known == 0 || merit <= best_merit) continue;
        if (known == 1 && !looks_like_header(sample, row)) continue;
        best = {&sample, row};
        best_merit = merit;
      }
    }
    return best;
  }

  // One known name may be a label, such as `question`, in a table that has no header.
  bool looks_like_header(const Sample& sample, size_t row) const {
    const Row& header = sample.rows[row];
    for (size_t above = 0; above < row; ++above) {
      const size_t filled = sample.rows[above].filled();
      if (filled >= header.filled() && (filled > 1 || !is_named(header))) return false;
    }
    if (is_named(header) || header.filled() == 1) return true;
    for (size_t column = 0; column < header.cells.size(); ++column) {
      const std::string& name = header.cells[column];
      if (name.empty()) continue;
      if (sample.recurs(row, column)) return false;
      if (header.filled() == 2 && count_words(name) > kMostWordsInAName) return false;
    }
    return true;
  }

  // Whether the row names the text field beyond doubt.
  bool is_named(const Row& row) const {
    const std::string wanted = options_.text_field.empty() ? "text" : options_.text_field[0];
    return std::any_of(row.cells.begin(), row.cells.end(),
                       [&](const std::string& name) { return same_field_name(name, wanted); });
  }

  CsvLayout with_header(Header header, bool numbered) const {
    Row row = header.sample->rows[header.row];
    if (lacks_name_for_row_numbers(header)) {
      row.cells.insert(row.cells.begin(), "");
      ++row.columns;
    }
    CsvLayout layout{header.sample->dialect, row.last_line, row.cells, row.cells.size(),
                     row.columns};
    if (layout.width == 1) layout.dialect.delimiter = delimiter_of_one_column(row);
    layout.fields =
        numbered ? numbered_fields(row)
                 : choose_fields(row.cells, options_, reading_, lines_.place(row.first_line));
    return layout;
  }

  // R's write.table begins each row with its number, and the header with the next column.
  static bool lacks_name_for_row_numbers(Header header) {
    const auto rows = std::span(header.sample->rows).subspan(header.row);
    std::set<std::string_view> numbers;
    for (const Row& row : rows.subspan(1)) {
      if (row.columns != rows[0].columns + 1 || !parse_number<uint64_t>(row.cell(0))) return false;
      if (row.cells.size() <= rows[0].cells.size() && row.cell(0) == rows[1].cell(0)) return false;
      if (!numbers.insert(row.cell(0)).second) return false;
    }
    return numbers.size() > 1;
  }

  char delimiter_of_one_column(const Row& row) const {
    const std::string_view line = text_lines_[row.last_line - 1];
    const size_t trailing = line.find_first_of(kDelimiters, line.find_last_not_of(kDelimiters));
    return trailing == std::string_view::npos ? kNoDelimiter : line[trailing];
  }

  // The split that gives the most rows the same number of cells. Prose has commas, but no tabs.
  const Sample& most_regular() const {
    const auto merit = [](const Sample& sample) {
      const auto [width, rows] = sample.usual_width();
      return std::tuple(width > 1 && 2 * rows > sample.rows.size(), rows,
                        sample.dialect.delimiter != ',');
    };
    return *std::max_element(samples_.begin(), samples_.end(),
                             [&](const Sample& a, const Sample& b) { return merit(a) < merit(b); });
  }

  CsvLayout without_header(bool numbered) const {
    const Sample& sample = most_regular();
    const size_t width = sample.usual_width().first;
    size_t first = 0;
    while (width > 1 && sample.rows[first].cells.size() == 1) ++first;  // titles
    const Row& row = sample.rows[first];
    CsvLayout layout{sample.dialect, row.first_line - 1, {}, width, std::max(width, row.columns)};
    if (row.cells.size() > width) layout.columns = width;
    layout.first_row_line = row.first_line;
    if (width == 1) layout.dialect.delimiter = delimiter_of_one_column(row);
    Row padded = row;
    padded.cells.resize(width);
    if (numbered) {
      layout.fields = numbered_fields(padded);
    } else if (const auto fields = evident_fields(sample, first)) {
      layout.fields = *fields;
    } else {
      throw unclear(row);
    }
    return layout;
  }

  Fields numbered_fields(const Row& row) const {
    const auto column = [&](const std::string& name) -> std::optional<size_t> {
      if (name.empty()) return std::nullopt;
      const auto number = column_number(name);
      if (!number || *number > row.cells.size()) throw unclear(row);
      return *number - 1;
    };
    Fields fields{.id = column(id_field_of(options_)), .order = column(options_.order_by)};
    for (const std::string& name : options_.text_field) {
      if (const auto text = column(name)) fields.text.push_back(*text);
    }
    if (!has_targets(reading_)) return fields;
    fields.weight = column(options_.weight_field);
    if (!needs_label_) {
      for (const std::string& name : label_column_names(options_, row.cells)) {
        fields.label_columns.push_back(*column(name));
      }
      return fields;
    }
    fields.label = column(options_.label_field);
    if (!fields.label && row.cells.size() == 2 && fields.text.size() == 1) {
      fields.label = 1 - fields.text[0];
    }
    if (!fields.label) throw unclear(row);
    return fields;
  }

  // A column of longer, varied texts, alone or beside one of labels, whose first row is like the
  // others.
  std::optional<Fields> evident_fields(const Sample& sample, size_t first) const {
    const size_t width = sample.usual_width().first;
    if (names_a_field(options_) || width > 2) return std::nullopt;
    size_t words[2] = {};
    std::set<std::string_view> values[2];
    for (const Row& row : std::span(sample.rows).subspan(first)) {
      for (size_t column = 0; column < width; ++column) {
        words[column] += count_words(row.cell(column));
        values[column].insert(row.cell(column));
      }
    }
    const size_t text = words[1] > words[0] ? 1 : 0;
    const size_t label = 1 - text;
    const bool is_sentence = count_words(sample.rows[first].cell(text)) > kMostWordsInAName;
    if (width == 1) {
      if (needs_label_ || !is_sentence) return std::nullopt;
      return Fields{.text = {0}};
    }
    const bool distinct = words[text] > words[label] && values[text].size() >= values[label].size();
    if (!distinct || !(is_sentence || sample.recurs(first, label))) return std::nullopt;
    if (!needs_label_) return Fields{.text = {text}};
    if (values[label].size() == sample.rows.size() - first) return std::nullopt;  // may be ids
    return Fields{.text = {text}, .label = label};
  }

  Error unclear(const Row& row) const {
    const bool single_quoted =
        std::any_of(row.cells.begin(), row.cells.end(), [](const std::string& cell) {
          return cell.size() > 1 && cell.starts_with('\'') && cell.ends_with('\'');
        });
    const std::string wanted =
        options_.text_field.empty() ? "the text" : quote(options_.text_field[0]);
    std::string other_forms =
        needs_label_
            ? message("; for __label__ lines pass $input_format text; {}", label_from_advice())
            : message("; for plain lines pass $input_format text");
    // Cells of one word each are a header, and not a sentence with commas.
    const auto is_name = [](const std::string& cell) {
      return cell.find(' ') == cell.npos && !cell.starts_with(kLabelPrefix);
    };
    if (row.cells.size() > 1 && std::ranges::all_of(row.cells, is_name)) other_forms.clear();
    return lines_.error(
        row.first_line,
        message(
            "cannot find {}{} among the columns {}; {}give $text_field{} a name from the header "
            "or, if there is no header, a number from 1{}",
            wanted, needs_label_ ? " and the label" : "", list_names(row.cells),
            single_quoted ? message("for single quotes pass $quote \"'\", or else ") : "",
            needs_label_ ? message(" and $label_field") : "", other_forms));
  }

  LineReader& lines_;
  const InputOptions& options_;
  Reading reading_;
  bool needs_label_;
  std::vector<std::string_view> text_lines_;
  std::vector<Sample> samples_;
};

}  // namespace

CsvLayout find_csv_layout(LineReader& lines, const InputOptions& options, Reading reading) {
  return LayoutFinder(lines, options, reading).find();
}

std::optional<CsvLayout> find_labelled_table(LineReader& lines, const InputOptions& options) {
  LayoutFinder finder(lines, options, Reading::labelled);
  try {
    const CsvLayout layout = finder.find();
    if (layout.width > 1 && finder.all_fit(layout)) return layout;
  } catch (const Error&) {  // reading it as lines will meet any fault of the file itself again
  }
  return std::nullopt;
}

bool has_text_column(std::string_view line, const InputOptions& options) {
  if (!options.text_field.empty() && column_number(options.text_field[0])) return true;
  return std::any_of(kDelimiters.begin(), kDelimiters.end(), [&](char delimiter) {
    CsvRow row(dialect_of(delimiter, options));
    return row.start(line) == CsvRow::State::complete &&
           find_text_field(row.cells(), options) != TextField::absent;
  });
}

bool begins_a_table(std::string_view line, const InputOptions& options) {
  if (declared_delimiter(line)) return true;
  return std::any_of(kDelimiters.begin(), kDelimiters.end(), [&](char delimiter) {
    CsvRow row(dialect_of(delimiter, options));
    if (row.start(line) != CsvRow::State::complete || row.filled_width() < 2) return false;
    bool names_text = false;
    for (const std::string& name : row.cells()) {
      if (count_words(name) > 1) return false;
      names_text |= same_field_name(name, "text");
    }
    return names_text;
  });
}

}  // namespace wordkiln
