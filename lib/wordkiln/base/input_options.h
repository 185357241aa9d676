#pragma once

#include <string>
#include <vector>

namespace wordkiln {

enum class InputFormat { automatic, text, csv, jsonl, sparse, json, parquet };
enum class BadRecords { error, skip, reply };
enum class LabelFrom { field, folder, file, first_word, positions };

// How to read records from a user's files. Every command that reads them takes these.
struct InputOptions {
  InputFormat input_format = InputFormat::automatic;
  std::string encoding = "UTF-8";
  BadRecords bad_records = BadRecords::error;
  std::vector<std::string> text_field;
  std::string label_field;
  std::string id_field;
  std::string weight_field;
  std::string label_separator;
  std::string label_prefix;  // in place of `__label__`, for fastText's -label
  std::vector<std::string> label_columns;
  LabelFrom label_from = LabelFrom::field;
  std::string quote;   // of a table: a character or "none"; if empty, the double quote
  std::string escape;  // the same; if empty, none
  // For a log with one event a row: the fields that join events into a sequence, and order them.
  std::string group_by;
  std::string order_by;
};

// Whether a file has only one label, so that it means little without the other files.
inline bool labels_by_path(const InputOptions& options) {
  return options.label_from == LabelFrom::folder || options.label_from == LabelFrom::file;
}

}  // namespace wordkiln
