#pragma once

#include <string>
#include <vector>

namespace wordkiln {

enum class InputFormat { automatic, text, csv, jsonl, sparse };
enum class BadRecords { error, skip };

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
};

}  // namespace wordkiln
