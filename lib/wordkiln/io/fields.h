#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// Which of a table's columns, or of a JSON object's keys, holds each part of a record.
struct Fields {
  std::vector<size_t> text;
  std::optional<size_t> label;
  std::optional<size_t> id;
  std::optional<size_t> weight;
};

bool names_a_field(const InputOptions& options);

// Whether `name` is `wanted`, apart from letter case and outer spaces.
bool same_field_name(std::string_view name, std::string_view wanted);

// How many of `names` are named by the options or are usual for a text or a label.
size_t count_known_fields(std::span<const std::string> names, const InputOptions& options);

// Whether a column is a row number or an id, going by its name.
bool is_index_name(std::string_view name);

// Finds the named fields, and the others by their usual names or as the only one left. Throws
// Error, listing the names, where that is impossible or ambiguous. `place` begins its message.
Fields choose_fields(std::span<const std::string> names, const InputOptions& options,
                     Reading reading, std::string_view place);

// The first few names, quoted, for a message.
std::string list_names(std::span<const std::string> names);

// Adds a text field to a record's text. A newline in it becomes a space.
void add_text(Record& record, std::string_view text);

// Adds the label or, given a separator, the labels in a field.
void add_labels(Record& record, std::string_view field, std::string_view separator);

// Sets the record's weight, if the field is not empty. Returns what is wrong with it, or nothing.
std::string set_weight(Record& record, std::string_view field, bool decimal_comma);

}  // namespace wordkiln
