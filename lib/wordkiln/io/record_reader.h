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

// What the records are for.
enum class Reading {
  // Text to learn words from. `__label__x` is an ordinary word, blank lines are passed over, and
  // a very long line comes as several records (see `RecordReader::continued`).
  corpus,
  // Training or scoring a classifier. Tables need a label field, though a record may have no
  // label. Blank lines are passed over.
  labelled,
  // Texts to answer one by one. A blank line of text is a record, labels are left out, and
  // standard input is plain text unless a field or a format is named.
  queries,
};

// The records of one file, in any format.
class RecordReader {
 public:
  RecordReader(const std::string& path, const InputOptions& options, Reading reading,
               Progress& progress);
  // Takes over lines that may have been peeked at, but not read.
  RecordReader(std::unique_ptr<LineReader> lines, const InputOptions& options, Reading reading);
  ~RecordReader();

  // False at the end. A malformed record throws Error, or is counted under `bad_records: skip`.
  bool next(Record& record);
  // Whether a pipe has paused, so that `next` may have to wait: the time to flush the answers.
  bool idle();
  // Whether the last record is a piece of a line that goes on in the next record.
  bool continued() const;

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
  InputFormat format_;
  std::unique_ptr<RecordParser> parser_;
};

// The records of several files, directories and pipes, one after another.
class RecordStream {
 public:
  // Throws Error at once if an input is missing.
  RecordStream(std::span<const std::string> inputs, InputOptions options, Reading reading,
               Progress& progress);

  bool next(Record& record);
  bool idle() { return reader_ && reader_->idle(); }
  // The reader that gave the last record.
  const RecordReader& reader() const { return *reader_; }
  // "FILE:LINE: problem", for the last record.
  Error error(const Record& record, std::string_view problem) const;

  const std::vector<std::string>& files() const { return files_; }
  // The inputs in a few words, for messages: "a.txt", or "a.txt and 3 more files".
  std::string name() const;
  // How much of the input has been read; unknown for a pipe.
  std::optional<double> fraction() const;

 private:
  std::vector<std::string> files_;
  InputOptions options_;
  Reading reading_;
  Progress& progress_;
  std::optional<uint64_t> total_size_;
  uint64_t finished_size_ = 0;
  size_t next_file_ = 0;
  std::unique_ptr<RecordReader> reader_;
};

}  // namespace wordkiln
