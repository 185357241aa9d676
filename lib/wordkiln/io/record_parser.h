#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/io/csv_row.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// How much of a file's start is used to tell its format and its fields.
inline constexpr size_t kDetectionBytes = size_t{1} << 16;

// Turns the lines of one format into records.
class RecordParser {
 public:
  virtual ~RecordParser() = default;

  // Fills an empty record, or says in its `error` what is wrong with it. False at the end.
  virtual bool next(Record& record) = 0;

  // The last record with its line ending.
  std::string_view raw() const { return raw_; }
  // How many bytes beyond it have been taken from the lines.
  virtual size_t read_ahead() const { return 0; }
  // The lines before the first record, such as a table's header.
  const std::string& preamble() const { return preamble_; }
  // What stands between the records of a JSON list, and after the last.
  virtual std::string_view separator() const { return {}; }
  virtual std::string_view epilogue() const { return {}; }
  // Where in `raw` a further field would go.
  virtual size_t end_of_fields() const { return raw_.find_last_not_of("\r\n") + 1; }
  // How a table's cells are written, and whether the preamble ends in its header.
  virtual CsvDialect dialect() const { return {'\t'}; }
  virtual bool has_header() const { return false; }
  // Whether the last record has a column or key of exactly this name.
  virtual bool has_field(std::string_view /*name*/) const { return false; }

 protected:
  std::string_view raw_;
  std::string preamble_;
};

// The lines must outlive the parser.
std::unique_ptr<RecordParser> make_text_parser(LineReader& lines, const InputOptions& options,
                                               Reading reading);
std::unique_ptr<RecordParser> make_whole_file_parser(LineReader& lines, Reading reading);
std::unique_ptr<RecordParser> make_sparse_parser(LineReader& lines, Reading reading);
std::unique_ptr<RecordParser> make_csv_parser(LineReader& lines, const InputOptions& options,
                                              Reading reading);
std::unique_ptr<RecordParser> make_json_parser(LineReader& lines, const InputOptions& options,
                                               Reading reading, InputFormat format);

// Whether a line is a well-formed example of sparse data, with at least one `feature:value`.
bool is_sparse_example(std::string_view line);
// Whether it is the three counts that begin an extreme-classification file.
bool is_sparse_header(std::string_view line);

// The lines of `sample` that are not blank, trimmed, up to `most` of them.
std::vector<std::string_view> first_lines(std::string_view sample, size_t most);

// The last line that `lines` delivered, with its ending.
inline std::string_view with_ending(std::string_view line, const LineReader& lines) {
  return {line.data(), line.size() + lines.ending().size()};
}

}  // namespace wordkiln
