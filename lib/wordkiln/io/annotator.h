#pragma once

#include <span>
#include <string>
#include <string_view>

#include "wordkiln/io/record_reader.h"

namespace wordkiln {

struct LabelScore {
  std::string_view label;
  float probability;
};

// Writes scores in the form that a record of the reader's file takes as further fields.
class Annotator {
 public:
  // Each record will get `scores` of them. Throws Error if the file has no room for that.
  Annotator(const RecordReader& reader, std::string key, size_t scores);

  // The file's preamble, with the new columns in its header.
  std::string preamble() const;
  // Throws Error unless the record that was just read can take the key.
  void check(const Record& record) const;
  // Appends what goes at the record's `end_of_fields`. Any thread may call it.
  void append(std::string& out, std::span<const LabelScore> scores) const;

 private:
  std::string column_name(std::string_view part, size_t score) const;
  void append_cell(std::string& out, std::string_view text) const;

  const RecordReader& reader_;
  std::string key_;
  size_t scores_;
  char delimiter_;
};

}  // namespace wordkiln
