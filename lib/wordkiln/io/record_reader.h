#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/input_options.h"
#include "wordkiln/base/progress.h"
#include "wordkiln/io/byte_stream.h"
#include "wordkiln/io/record.h"

namespace wordkiln {

class LineReader;
class RecordParser;

// Marks a label in a line of text. Records hold labels without it.
inline constexpr std::string_view kLabelPrefix = "__label__";

// Throws UsageError under `bad_records: reply`, for work that has no way to answer a bad record.
void refuse_replies(const InputOptions& options);

// The records of one file, in any format.
class RecordReader {
 public:
  RecordReader(const std::string& path, const InputOptions& options, Reading reading,
               Progress& progress);
  // Takes over lines that may have been peeked at, but not read.
  RecordReader(std::unique_ptr<LineReader> lines, const InputOptions& options, Reading reading);
  ~RecordReader();

  // False at the end. A malformed record throws Error, or is counted under `bad_records: skip`.
  // Under `reply` it is delivered, with nothing but its `line` and `error`.
  bool next(Record& record);
  // Whether a pipe has paused, so that `next` may have to wait: the time to flush the answers.
  bool idle();

  // The last record as the file has it, in UTF-8 and with its line ending. The view lasts until
  // `next` or `idle` is called.
  std::string_view raw() const;

  // Never `automatic`.
  InputFormat format() const { return format_; }
  // The file's name, position, compression and count of skipped records.
  const LineReader& lines() const { return *lines_; }
  const RecordParser& parser() const { return *parser_; }

 private:
  std::unique_ptr<LineReader> lines_;
  Reading reading_;
  InputFormat format_;
  std::unique_ptr<RecordParser> parser_;
  std::string label_of_file_;
};

}  // namespace wordkiln
