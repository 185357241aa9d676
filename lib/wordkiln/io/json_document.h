#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/line_reader.h"

namespace wordkiln {

// Whether JSON, whose start has been peeked at, is laid out otherwise than as a record a line. An
// object that fills one line is a record unless `may_be_one_line`.
bool is_json_document(LineReader& lines, const InputOptions& options, bool may_be_one_line);

// Cuts JSON into records as it streams past, without parsing them. They are the items of a list,
// which is bare or under a key of the outermost object, or else the values one after another.
class JsonDocument {
 public:
  struct Item {
    std::string_view text;  // with the spaces before it; it lasts as a line does
    uint64_t line;
    std::string problem;
  };

  JsonDocument(LineReader& lines, const InputOptions& options);

  // False at the end.
  bool next(Item& item);
  // The first few records, which stay unread.
  std::vector<std::string_view> sample();

  // The options, with the paths that lead through the list's key made relative to a record.
  const InputOptions& options() const { return options_; }
  bool is_list() const { return is_list_; }
  // What comes before the first record, and what came after the last.
  const std::string& preamble() const { return preamble_; }
  const std::string& epilogue() const { return epilogue_; }

 private:
  size_t skip_spaces();
  size_t find_end_of_value(size_t start);
  void finish();

  LineReader& lines_;
  InputOptions options_;
  std::string key_;  // of the list, as written
  bool is_list_ = false;
  bool key_was_named_ = false;
  bool done_ = false;
  std::string preamble_;
  std::string epilogue_;
};

}  // namespace wordkiln
