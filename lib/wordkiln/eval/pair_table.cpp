#include "wordkiln/eval/pair_table.h"

#include <algorithm>
#include <map>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/json_object.h"

namespace wordkiln {
namespace {

constexpr size_t kSampleRows = 200;
// On average. Pairs of words have the odd phrase among them.
constexpr size_t kFewestWordsInSentence = 3;

std::vector<TextRow> split_json(std::span<const std::string_view> lines) {
  std::vector<TextRow> rows{{0, {}}};
  JsonObject object;
  for (size_t at = 0; at < lines.size(); ++at) {
    if (trim(lines[at]).empty()) continue;
    std::vector<std::string> cells;
    std::vector<std::string>& keys = rows.front().cells;
    const bool is_object = object.parse(lines[at]).empty();
    for (size_t i = 0; is_object && i < object.fields().size(); ++i) {
      const JsonObject::Field& field = object.fields()[i];
      if (field.kind != JsonObject::Kind::scalar) continue;
      const size_t column = std::ranges::find(keys, field.path) - keys.begin();
      if (column == keys.size() && at >= kSampleRows) continue;
      if (column == keys.size()) keys.push_back(field.path);
      cells.resize(std::max(cells.size(), column + 1));
      cells[column] = field.values.front();
    }
    rows.push_back({at + 1, std::move(cells)});
  }
  return rows;
}

// Tab-separated sentences are seldom quoted, and often begin with a quote.
std::vector<TextRow> split_at(char delimiter, std::span<const std::string_view> lines) {
  constexpr size_t kMostLinesInRow = 20;
  std::vector<TextRow> rows;
  CsvRow row({delimiter});
  for (size_t first = 0, last = 0; first < lines.size(); first = ++last) {
    CsvRow::State state = row.start(lines[first]);
    while (state == CsvRow::State::open && !row.quotes_are_optional() &&
           last + 1 < std::min(lines.size(), first + kMostLinesInRow)) {
      state = row.resume(lines[++last]);
    }
    if (state != CsvRow::State::complete) row.start_unquoted(lines[last = first]);
    const auto cells = row.cells().first(row.filled_width());
    if (!cells.empty()) rows.push_back({first + 1, {cells.begin(), cells.end()}});
  }
  return rows;
}

// The commonest number of cells, if that is three or more, and how many rows have it.
std::pair<size_t, size_t> usual_width(std::span<const TextRow> rows) {
  std::map<size_t, size_t> widths{{0, 0}};
  for (const TextRow& row : rows) {
    if (row.cells.size() >= 3) ++widths[row.cells.size()];
  }
  return *std::ranges::max_element(widths, {}, [](const auto& entry) { return entry.second; });
}

struct Column {
  size_t index = 0;
  size_t numbers = 0;
  size_t words = 0;
};

std::vector<Column> measure_columns(std::span<const TextRow> rows, size_t width) {
  std::vector<Column> columns(width);
  for (size_t index = 0; index < width; ++index) {
    Column& column = columns[index];
    column.index = index;
    for (const TextRow& row : rows) {
      if (index >= row.cells.size()) continue;
      std::string_view cell = row.cells[index];
      if (parse_rating(cell)) {
        ++column.numbers;
      } else {
        while (!take_word(cell).empty()) ++column.words;
      }
    }
  }
  return columns;
}

bool names_rating(std::string_view name) {
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"score", "rating", "similarity", "label", "gold"},
      [lower = ascii_lower(name)](std::string_view usual) {
        return lower.find(usual) != std::string::npos;
      });
}

}  // namespace

std::optional<double> parse_rating(std::string_view cell) {
  std::string number(trim(cell));
  std::ranges::replace(number, ',', '.');
  return parse_number<double>(number);
}

std::vector<TextRow> split_table(std::span<const std::string_view> lines) {
  const auto first = std::ranges::find_if(lines, [](auto line) { return !trim(line).empty(); });
  if (first != lines.end() && trim(*first).starts_with("{\"")) return split_json(lines);
  const auto sample = lines.first(std::min(lines.size(), kSampleRows));
  return split_at(std::ranges::max(std::string_view("\t;|,"), {},
                                   [&](char delimiter) {
                                     return usual_width(split_at(delimiter, sample)).second;
                                   }),
                  lines);
}

std::optional<PairColumns> find_pair_columns(std::span<const TextRow> rows) {
  rows = rows.first(std::min(rows.size(), kSampleRows));
  const size_t width = usual_width(rows).first;
  const auto data = std::ranges::find_if(rows, [&](const TextRow& row) {
    return row.cells.size() >= width && std::ranges::any_of(row.cells, [](auto& cell) {
             return parse_rating(cell).has_value();
           });
  });
  if (width == 0 || data == rows.end()) return std::nullopt;
  const size_t first_row = data - rows.begin();
  const size_t count = rows.size() - first_row;
  const std::vector<Column> columns = measure_columns(rows.subspan(first_row), width);

  std::vector<Column> wordy = columns;
  std::ranges::stable_sort(wordy, std::greater(), &Column::words);
  const size_t first = std::min(wordy[0].index, wordy[1].index);
  const size_t second = std::max(wordy[0].index, wordy[1].index);
  const auto header = first_row > 0 && rows[first_row - 1].cells.size() >= width
                          ? std::span(rows[first_row - 1].cells)
                          : std::span<const std::string>();
  const auto merit = [&](const Column& column) {
    if (2 * column.numbers <= count || column.index == first || column.index == second) return 0;
    if (!header.empty() && names_rating(header[column.index])) return 4;
    if (column.index == second + 1) return 3;
    return column.index + 1 == first ? 2 : 1;
  };
  const Column rating = std::ranges::max(columns, {}, merit);
  if (merit(rating) == 0 || wordy[1].words == 0) return std::nullopt;
  const bool has_sentences = wordy[1].words >= kFewestWordsInSentence * count;
  return PairColumns{first, second, rating.index, first_row,
                     has_sentences && (header.empty() || width == 3 || merit(rating) == 4)};
}

}  // namespace wordkiln
