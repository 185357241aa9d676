#include "wordkiln/io/annotator.h"

#include <cmath>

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

std::vector<AddedColumn> columns_of(std::span<const Annotation> annotations) {
  std::vector<AddedColumn> columns;
  for (const auto& [key, form, labels] : annotations) {
    if (form != Annotation::Form::label_scores)
      columns.push_back({key, form == Annotation::Form::text});
    for (size_t label = 1; label <= labels; ++label) {
      const std::string number = label == 1 ? "" : fmt::format("_{}", label);
      columns.push_back({fmt::format("{}_label{}", key, number), true});
      columns.push_back({fmt::format("{}_score{}", key, number), false});
    }
  }
  return columns;
}

std::string name_is_taken(std::string_view part, std::string_view name) {
  return message("there is a {} {} already; give the step, or $annotate, another name", part,
                 quote(name));
}

Annotator::Annotator(const RecordReader& reader, std::vector<Annotation> annotations,
                     std::string_view parent)
    : reader_(reader), annotations_(std::move(annotations)), dialect_(reader.parser().dialect()) {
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
  for (const AddedColumn& column : columns_of(annotations_)) {
    if (reader.parser().has_header() && reader.parser().has_field(column.name))
      throw Error("{}: {}", file, name_is_taken("column", column.name));
  }
}

std::string Annotator::header() const {
  std::string names;
  if (!reader_.parser().has_header()) return names;
  for (const AddedColumn& column : columns_of(annotations_)) append_cell(names, column.name);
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
  for (const Annotation& added : annotations_) {
    if (parents_.empty() ? reader_.parser().has_field(added.key)
                         : slot.objects == parents_.size() && find_value(json, object, added.key)) {
      throw refusal(name_is_taken("key", added.key));
    }
  }
  slot.offset =
      slot.objects == 0 ? reader_.parser().end_of_fields() : end_of_value(json, object) - 1;
  slot.is_first_member = after_spaces(json, object + 1) == slot.offset;
  return slot;
}

std::string Annotator::annotation(Slot slot, std::span<const AddedCell> cells) const {
  if (is_json()) return json_members(slot, cells);
  std::string row;
  for (const AddedCell& cell : cells) {
    const auto* number = std::get_if<float>(&cell);
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      append_cell(row, *text);
    } else if (number != nullptr && !std::isnan(*number)) {
      append_cell(row, fmt::format("{:.6g}", *number));
    } else {
      row += dialect_.delimiter;
    }
  }
  return row;
}

std::string Annotator::json_members(Slot slot, std::span<const AddedCell> cells) const {
  const auto missing = std::span(parents_).subspan(slot.objects);
  JsonWriter json;
  for (const std::string& parent : missing) json.key(parent).begin_object();
  const AddedCell* cell = cells.data();
  for (const auto& [key, form, labels] : annotations_) {
    if (form != Annotation::Form::label_scores) {
      if (const auto* number = std::get_if<float>(cell)) json.field(key, *number);
      if (const auto* text = std::get_if<std::string_view>(cell)) json.field(key, *text);
      ++cell;
      continue;
    }
    json.key(key).begin_object();
    for (size_t i = 0; i < labels; ++i, cell += 2) {
      if (const auto* label = std::get_if<std::string_view>(cell))
        json.field(*label, std::get<float>(cell[1]));
    }
    json.end_object();
  }
  return (slot.is_first_member ? "" : ",") + json.text() + std::string(missing.size(), '}');
}

bool Annotator::is_json() const {
  return reader_.format() == InputFormat::jsonl || reader_.format() == InputFormat::json;
}

void Annotator::append_cell(std::string& out, std::string_view text) const {
  out += dialect_.delimiter;
  if (reader_.format() != InputFormat::csv) return append_tsv(out, text);
  append_csv(out, text, dialect_.quote);
}

}  // namespace wordkiln
