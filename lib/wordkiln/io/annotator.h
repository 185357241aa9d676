#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

struct LabelScore {
  std::string_view label;
  float probability;
};

// Writes scores in the form that a record of the reader's file takes as further fields.
class Annotator {
 public:
  // Where they go in a record's raw text.
  struct Slot {
    size_t offset = 0;
    size_t objects = 0;  // how many of the JSON objects that are to hold them exist
    bool is_first_member = false;
  };

  // Each record will get `scores` of them, in JSON inside the object at the path `parent`. Throws
  // Error if the file has no room for that.
  Annotator(const RecordReader& reader, std::string key, std::string_view parent, size_t scores);

  // The new columns' names, if the file has a header, and where they go in its preamble.
  std::string header() const;
  size_t end_of_header() const;
  // For the record that was just read. Throws Error if it cannot take the key.
  Slot find_slot(const Record& record) const;
  // What goes there. Any thread may call it.
  std::string annotation(Slot slot, std::span<const LabelScore> scores) const;

 private:
  bool is_json() const;
  std::string column_name(std::string_view part, size_t score) const;
  void append_cell(std::string& out, std::string_view text) const;

  const RecordReader& reader_;
  std::string key_;
  std::vector<std::string> parents_;
  size_t scores_;
  CsvDialect dialect_;
};

}  // namespace wordkiln
