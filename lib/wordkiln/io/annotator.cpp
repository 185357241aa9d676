#include "wordkiln/io/annotator.h"

#include "wordkiln/base/json.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {

Annotator::Annotator(const RecordReader& reader, std::string key, size_t scores)
    : reader_(reader),
      key_(std::move(key)),
      scores_(scores),
      delimiter_(reader.format() == InputFormat::csv ? reader.parser().delimiter() : '\t') {
  const std::string& file = reader.lines().name();
  if (delimiter_ == kNoDelimiter) {
    throw Error(
        "{}: a table of one column has no delimiter to add scores with; pass "
        "--input-format text",
        file);
  }
  const std::string column = column_name("score", 0);
  if (reader.parser().has_header() && reader.parser().has_field(column)) {
    throw Error("{}: there is a column {} already; choose another --annotate", file, quote(column));
  }
}

std::string Annotator::preamble() const {
  std::string text = reader_.parser().preamble();
  if (!reader_.parser().has_header()) return text;
  std::string names;
  for (size_t score = 0; score < scores_; ++score) {
    append_cell(names, column_name("label", score));
    append_cell(names, column_name("score", score));
  }
  size_t end = text.size();  // before any empty columns at the end, quoted or not
  const std::string empty_cell{delimiter_, '"', '"'};
  while (end > 0) {
    const std::string_view head = std::string_view(text).substr(0, end);
    if (head.ends_with(empty_cell)) {
      end -= empty_cell.size();
    } else if (head.back() == delimiter_ || is_ascii_space(head.back())) {
      --end;
    } else {
      break;
    }
  }
  return text.insert(end, names);
}

void Annotator::check(const Record& record) const {
  if (reader_.format() != InputFormat::jsonl) return;
  if (!trim(reader_.raw()).starts_with('{')) {
    throw reader_.lines().error(record.line, "a JSON list cannot take a key; leave out --annotate");
  }
  if (reader_.parser().has_field(key_)) {
    throw reader_.lines().error(
        record.line,
        fmt::format("there is a key {} already; choose another --annotate", quote(key_)));
  }
}

void Annotator::append(std::string& out, std::span<const LabelScore> scores) const {
  if (reader_.format() == InputFormat::jsonl) {
    JsonWriter json;
    json.key(key_).begin_object();
    for (const auto& [label, probability] : scores) json.field(label, probability);
    out.append(1, ',').append(json.end_object().text());
    return;
  }
  for (const auto& [label, probability] : scores) {
    append_cell(out, label);
    append_cell(out, fmt::format("{:.6g}", probability));
  }
  out.append(2 * (scores_ - scores.size()), delimiter_);
}

std::string Annotator::column_name(std::string_view part, size_t score) const {
  return score == 0 ? fmt::format("{}_{}", key_, part)
                    : fmt::format("{}_{}_{}", key_, part, score + 1);
}

void Annotator::append_cell(std::string& out, std::string_view text) const {
  out += delimiter_;
  (reader_.format() == InputFormat::csv ? append_csv : append_tsv)(out, text);
}

}  // namespace wordkiln
