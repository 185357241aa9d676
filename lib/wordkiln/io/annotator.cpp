#include "wordkiln/io/annotator.h"

#include "wordkiln/base/json.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/escape.h"
#include "wordkiln/io/json_scan.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {

namespace {

using namespace json_scan;

// The offset of the value under `key`, in the object that begins at `object`.
std::optional<size_t> find_value(std::string_view json, size_t object, std::string_view key) {
  std::optional<size_t> found;
  for (auto member = next_member(json, object + 1); member;
       member = next_member(json, end_of_value(json, member->value))) {
    if (member->key == key) found = member->value;
  }
  return found;
}

}  // namespace

Annotator::Annotator(const RecordReader& reader, std::string key, std::string_view parent,
                     size_t scores)
    : reader_(reader), key_(std::move(key)), scores_(scores), dialect_(reader.parser().dialect()) {
  while (!parent.empty()) {
    parent.remove_prefix(std::min(
        parents_.emplace_back(parent.substr(0, parent.find('.'))).size() + 1, parent.size()));
  }
  const std::string& file = reader.lines().name();
  if (!parents_.empty() && !is_json()) {
    throw Error("{}: only JSON has nested objects; leave out $annotate_in", file);
  }
  if (dialect_.delimiter == kNoDelimiter) {
    throw Error(
        "{}: a table of one column has no delimiter to add scores with; pass $input_format text",
        file);
  }
  if (dialect_.quote == CsvDialect::kNone) dialect_.quote = '"';
  const std::string column = column_name("score", 0);
  if (reader.parser().has_header() && reader.parser().has_field(column)) {
    throw Error("{}: there is a column {} already; choose another $annotate", file, quote(column));
  }
}

std::string Annotator::header() const {
  std::string names;
  for (size_t score = 0; score < scores_ && reader_.parser().has_header(); ++score) {
    append_cell(names, column_name("label", score));
    append_cell(names, column_name("score", score));
  }
  return names;
}

// Before any empty columns at the end, quoted or not.
size_t Annotator::end_of_header() const {
  std::string_view text = reader_.parser().preamble();
  const std::string empty_cell{dialect_.delimiter, dialect_.quote, dialect_.quote};
  while (!text.empty()) {
    if (text.ends_with(empty_cell)) {
      text.remove_suffix(empty_cell.size());
    } else if (text.back() == dialect_.delimiter || is_ascii_space(text.back())) {
      text.remove_suffix(1);
    } else {
      break;
    }
  }
  return text.size();
}

Annotator::Slot Annotator::find_slot(const Record& record) const {
  if (!is_json()) return {reader_.parser().end_of_fields()};
  const auto refusal = [&](std::string_view problem) {
    return reader_.lines().error(record.line, problem);
  };
  const std::string_view json = reader_.raw();
  size_t object = after_spaces(json, 0);
  if (json[object] != '{')
    throw refusal(message("only a JSON object can take a key; leave out $annotate"));
  Slot slot;
  for (const std::string& parent : parents_) {
    const auto inner = find_value(json, object, parent);
    if (!inner) break;
    if (json[object = *inner] != '{') {
      throw refusal(message("{} is not an object; choose another $annotate_in", quote(parent)));
    }
    ++slot.objects;
  }
  if (parents_.empty() ? reader_.parser().has_field(key_)
                       : slot.objects == parents_.size() && find_value(json, object, key_)) {
    throw refusal(message("there is a key {} already; choose another $annotate", quote(key_)));
  }
  slot.offset =
      slot.objects == 0 ? reader_.parser().end_of_fields() : end_of_value(json, object) - 1;
  slot.is_first_member = after_spaces(json, object + 1) == slot.offset;
  return slot;
}

std::string Annotator::annotation(Slot slot, std::span<const LabelScore> scores) const {
  if (is_json()) {
    const auto missing = std::span(parents_).subspan(slot.objects);
    JsonWriter json;
    for (const std::string& parent : missing) json.key(parent).begin_object();
    json.key(key_).begin_object();
    for (const auto& [label, probability] : scores) json.field(label, probability);
    return (slot.is_first_member ? "" : ",") + json.text() + std::string(missing.size() + 1, '}');
  }
  std::string cells;
  for (const auto& [label, probability] : scores) {
    append_cell(cells, label);
    append_cell(cells, fmt::format("{:.6g}", probability));
  }
  return cells.append(2 * (scores_ - scores.size()), dialect_.delimiter);
}

bool Annotator::is_json() const {
  return reader_.format() == InputFormat::jsonl || reader_.format() == InputFormat::json;
}

std::string Annotator::column_name(std::string_view part, size_t score) const {
  return score == 0 ? fmt::format("{}_{}", key_, part)
                    : fmt::format("{}_{}_{}", key_, part, score + 1);
}

void Annotator::append_cell(std::string& out, std::string_view text) const {
  out += dialect_.delimiter;
  if (reader_.format() != InputFormat::csv) return append_tsv(out, text);
  append_csv(out, text, dialect_.quote);
}

}  // namespace wordkiln
