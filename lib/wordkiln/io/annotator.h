#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/annotation.h"
#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// Writes scores in the form that a record of the reader's file takes as further fields.
class Annotator {
 public:
  // Where they go in a record's raw text.
  struct Slot {
    size_t offset = 0;
    size_t objects = 0;  // how many of the JSON objects that are to hold them exist
    bool is_first_member = false;
  };

  // In JSON they go inside the object at the path `parent`. Throws Error if the file has no room
  // for them.
  Annotator(const RecordReader& reader, std::vector<Annotation> annotations,
            std::string_view parent);

  // The new columns' names, if the file has a header, and where they go in its preamble.
  std::string header() const;
  size_t end_of_header() const;
  // For the record that was just read. Throws Error if it cannot take the keys.
  Slot find_slot(const Record& record) const;
  // What goes there. Any thread may call it.
  std::string annotation(Slot slot, std::span<const AddedCell> cells) const;

 private:
  bool is_json() const;
  std::string json_members(Slot slot, std::span<const AddedCell> cells) const;
  void append_cell(std::string& out, std::string_view text) const;

  const RecordReader& reader_;
  std::vector<Annotation> annotations_;
  std::vector<std::string> parents_;
  CsvDialect dialect_;
};

// Why a record that has this `part`, a key or a column, cannot be annotated.
std::string name_is_taken(std::string_view part, std::string_view name);

}  // namespace wordkiln
