#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "wordkiln/base/error.h"
#include "wordkiln/base/input_options.h"
#include "wordkiln/base/progress.h"
#include "wordkiln/io/byte_stream.h"
#include "wordkiln/io/skipped_records.h"

namespace wordkiln {

class Decoder;

inline constexpr std::string_view kBom = "\xEF\xBB\xBF";

// The `encoding` that takes bytes as they are, as fastText and word2vec do: nothing is checked,
// and only LF ends a line.
inline constexpr std::string_view kRawEncoding = "bytes";

// The problem with a record that is longer than kLongestRecord.
std::string record_too_long();

// The lines of a user's text file as valid UTF-8, without a BOM. LF, CRLF and CR each end a line.
// A line from a pipe is delivered as soon as it is complete.
class LineReader {
 public:
  // Obeys `encoding` and `bad_records`. Skipped lines are reported to `progress`.
  LineReader(const std::string& path, const InputOptions& options, Progress& progress,
             bool keeps_original = false);
  ~LineReader();

  // False at the end. Blank lines are delivered too. The view lasts until the next call.
  bool next(std::string_view& line);
  // Like `next`, but a line of any length is accepted, and comes in pieces cut between words.
  bool next_piece(std::string_view& piece);
  // Like `next`, but a line that is not text is delivered too, and one that is too long comes
  // empty. `problem` then says what is wrong with it.
  bool next_unchecked(std::string_view& line) { return advance(line, false); }
  const std::string& problem() const { return problem_; }
  // The same for the next `size` bytes, which must have arrived, and which may span lines.
  // `line_number` then counts the lines that have ended.
  std::string_view take(size_t size);

  // The number of the last line delivered, from 1.
  uint64_t line_number() const { return line_number_; }
  // What ended it: empty for the last line of some files, and for a piece that is continued.
  std::string_view ending() const { return ending_; }
  bool continued() const { return continued_; }

  // These two end the life of the last line's view.
  // Whether a pipe has paused, so that reading on may have to wait.
  bool idle();
  // The start of what is still unread, unchecked: `size` bytes, or fewer at the end of the file.
  std::string_view peek(size_t size);
  // As much of it as has arrived.
  std::string_view unread() const { return {buffer_.get() + begin_, end_ - begin_}; }

  // "FILE:LINE: problem", for the last line delivered.
  Error error(std::string_view problem) const { return error(line_number_, problem); }
  Error error(uint64_t line, std::string_view problem) const;
  // Throws such an error for a bad record, or under `bad_records: skip` counts it and returns.
  void reject(std::string_view problem) { reject(line_number_, problem); }
  void reject(uint64_t line, std::string_view problem);
  uint64_t skipped() const { return skipped_.count(); }
  // Warns of those. `next` and `next_piece` do so at the end.
  void report_skipped();
  BadRecords bad_records() const { return bad_records_; }
  // Whether each line that ends in LF is a request that must have an answer, whatever is in it.
  bool holds_requests() const { return bad_records_ == BadRecords::reply; }

  // "FILE:LINE".
  std::string place(uint64_t line) const { return fmt::format("{}:{}", name_, line); }
  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  const ByteStream& stream() const { return stream_; }
  Progress& progress() const { return progress_; }
  bool is_raw() const { return raw_; }
  // Null if the file is in UTF-8. `position` counts the bytes of UTF-8 that have been delivered.
  Decoder* decoder() const { return decoder_.get(); }
  uint64_t position() const { return discarded_ + begin_; }
  bool had_bom() const { return had_bom_; }

 private:
  bool advance(std::string_view& line, bool in_pieces);
  size_t find_line_end();
  bool would_block() const;
  bool fill();
  void make_room();
  void start();
  void check_ahead();
  void check(std::string_view text);
  bool next_checked(std::string_view& line, bool in_pieces);
  std::string_view take_line(size_t end);
  std::string_view take_piece();
  std::string_view skip_long_line();

  std::string path_;
  std::string name_;
  Progress& progress_;
  BadRecords bad_records_;
  std::string encoding_;
  bool raw_;
  ByteStream stream_;
  std::unique_ptr<Decoder> decoder_;

  struct Free {
    void operator()(char* memory) const;
  };
  std::unique_ptr<char, Free> buffer_;
  size_t capacity_ = 0;
  uint64_t discarded_ = 0;  // bytes before the buffer
  // Offsets in `buffer_`.
  size_t begin_ = 0;    // the first byte not yet delivered
  size_t end_ = 0;      // the end of what was read
  size_t checked_ = 0;  // the bytes from `begin_` to here are known to be text
  size_t next_lf_ = 0;  // there is no LF from `begin_` to here
  size_t next_cr_ = 0;  // there is no CR from `begin_` to here
  bool at_end_ = false;
  bool had_bom_ = false;
  bool after_cr_ = false;  // the last line ended in a CR whose LF may be still to come

  uint64_t line_number_ = 0;
  std::string_view ending_;
  bool continued_ = false;
  std::string problem_;
  SkippedRecords skipped_;
};

}  // namespace wordkiln
