#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// Which of a table's columns, or of a JSON object's keys, holds each part of a record.
struct Fields {
  std::vector<size_t> text;
  std::optional<size_t> label;
  std::optional<size_t> id;
  std::optional<size_t> weight;
  std::vector<size_t> label_columns;
  std::optional<size_t> order;
};

// An event's id is its group.
inline const std::string& id_field_of(const InputOptions& options) {
  return options.group_by.empty() ? options.id_field : options.group_by;
}

// The fields that the options name, in a file that has these `names`.
std::vector<std::string> named_fields(const InputOptions& options,
                                      std::span<const std::string> names = {});
inline bool names_a_field(const InputOptions& options) { return !named_fields(options).empty(); }

// How surely one of `names` is the text: beyond doubt if the options name it, or if it is `text`.
enum class TextField { absent, likely, sure };
TextField find_text_field(std::span<const std::string> names, const InputOptions& options);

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

// Reads a number that may have a decimal comma. Returns what is wrong with it, or nothing; `what`
// names it there.
std::string read_number(std::string_view what, std::string_view field, bool decimal_comma,
                        std::optional<double>& number);

// Sets the record's weight, if the field is not empty. Returns what is wrong with it, or nothing.
std::string set_weight(Record& record, std::string_view field, bool decimal_comma);

}  // namespace wordkiln
