#include "wordkiln/io/line_reader.h"

#include <simdjson.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/decoder.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 17;
constexpr size_t kSampleBytes = 4096;
// A piece without a space in it is then past the limit for a token, and is refused as one.
constexpr size_t kPieceBytes = kLongestToken + kSampleBytes;

bool has_nul(std::string_view text) { return text.find('\0') != std::string_view::npos; }

bool is_binary(char byte) {
  return static_cast<unsigned char>(byte) < ' ' && !is_ascii_space(byte) && byte != '\x1B';
}

// Why a file that begins with `head` cannot be read, or nothing.
std::string problem_with_start(std::string_view head) {
  if (head.starts_with("\xFF\xFE") || head.starts_with("\xFE\xFF")) {
    const bool wide = head.substr(2).starts_with(std::string_view("\0\0", 2));
    return message("this is not UTF-8; pass $encoding UTF-{}", wide ? 32 : 16);
  }
  constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"%PDF-", "a PDF"},
      {"PK\x03\x04", "a workbook or zip archive"},
      {"\xD0\xCF\x11\xE0", "an Office document"}};
  if (head.starts_with("PAR1\x15")) {
    return "this is not text but a Parquet file, which gives only records, and not through a pipe "
           "or from inside a compressed file";
  }
  for (const auto& [magic, kind] : kKinds) {
    if (head.starts_with(magic)) {
      return fmt::format("this is not text but {}; export it as plain text, CSV or JSONL", kind);
    }
  }
  constexpr size_t kTarMagicOffset = 257;
  if (head.find("ustar", kTarMagicOffset) == kTarMagicOffset && head[kTarMagicOffset - 1] == '\0') {
    return "this is not text but a tar archive; unpack it, and give the folder";
  }
  const size_t binary = std::count_if(head.begin(), head.end(), is_binary);
  if (has_nul(head.substr(0, 8)) ||
      (binary > 4 + head.size() / 50 && (has_nul(head) || !simdjson::validate_utf8(head)))) {
    return message(
        "this is not text, or not UTF-8; give plain text, CSV or JSONL, or name an $encoding "
        "such as UTF-16LE");
  }
  return {};
}

size_t find_byte(const char* bytes, size_t from, size_t end, char wanted) {
  if (from == end || bytes[from] == wanted) return from;
  const void* found = std::memchr(bytes + from, wanted, end - from);
  return found != nullptr ? static_cast<const char*>(found) - bytes : end;
}

}  // namespace

std::string record_too_long() {
  return fmt::format("the record is longer than the limit of {} MiB; split it",
                     kLongestRecord / kMebibyte);
}

void LineReader::Free::operator()(char* memory) const { std::free(memory); }

LineReader::LineReader(const std::string& path, const InputOptions& options, Progress& progress,
                       bool keeps_original)
    : path_(path),
      name_(input_name(path)),
      progress_(progress),
      bad_records_(options.bad_records),
      encoding_(options.encoding),
      raw_(options.encoding == kRawEncoding),
      stream_(path, {&progress, !holds_requests()}) {
  if (!raw_ && !is_utf8_name(encoding_))
    decoder_ = std::make_unique<Decoder>(stream_, encoding_, keeps_original);
  start();
}

LineReader::~LineReader() = default;

bool LineReader::next(std::string_view& line) { return next_checked(line, false); }
bool LineReader::next_piece(std::string_view& piece) { return next_checked(piece, true); }

bool LineReader::next_checked(std::string_view& line, bool in_pieces) {
  for (const bool inside_line = continued_; advance(line, in_pieces);) {
    if (problem_.empty()) return true;
    reject(problem_);
    if (!inside_line || continued_) continue;
    problem_.clear();  // the pieces before it need their line's end
    line = {};
    return true;
  }
  report_skipped();
  return false;
}

std::string_view LineReader::take(size_t size) {
  const std::string_view text = unread().substr(0, size);
  begin_ += size;
  line_number_ += std::count(text.begin(), text.end(), '\n');
  check(text);
  return text;
}

// Buffered lines may all be blank or bad, so the last few of them do not count as more input.
bool LineReader::idle() {
  while (end_ - begin_ < kSampleBytes ||
         (find_line_end() == end_ && end_ - begin_ <= kLongestRecord)) {
    if (would_block()) return true;
    if (!fill()) break;
  }
  return false;
}

std::string_view LineReader::peek(size_t size) {
  while (end_ - begin_ < size && fill()) {
  }
  return unread().substr(0, size);
}

Error LineReader::error(uint64_t line, std::string_view problem) const {
  return Error("{}:{}: {}", name_, line, problem);
}

void LineReader::reject(uint64_t line, std::string_view problem) {
  if (bad_records_ != BadRecords::skip) {
    throw error(line, message("{} ($bad_records skip leaves such records out)", problem));
  }
  skipped_.add("line", line, problem);
}

void LineReader::report_skipped() { skipped_.report(name_, progress_); }

bool LineReader::advance(std::string_view& line, bool in_pieces) {
  const size_t longest = in_pieces ? kPieceBytes : kLongestRecord;
  while (true) {
    const size_t end = find_line_end();
    if (end - begin_ > longest) {
      if (!in_pieces) {
        line = skip_long_line();
        return true;
      }
      line = take_piece();
    } else if (end == end_ && fill()) {
      continue;
    } else if (begin_ == end_ && !continued_) {
      return false;
    } else {
      line = take_line(find_line_end());
    }
    check(line);
    return true;
  }
}

// The offset of the first line ending that has been read, or `end_`.
size_t LineReader::find_line_end() {
  if (after_cr_ && begin_ < end_) {
    if (buffer_.get()[begin_] == '\n') ++begin_;
    after_cr_ = false;
  }
  next_lf_ = find_byte(buffer_.get(), std::max(next_lf_, begin_), end_, '\n');
  if (raw_ || holds_requests()) return next_lf_;
  next_cr_ = find_byte(buffer_.get(), std::max(next_cr_, begin_), end_, '\r');
  return std::min(next_lf_, next_cr_);
}

std::string_view LineReader::take_line(size_t end) {
  const size_t size = end - begin_;
  const bool cr = end < end_ && buffer_.get()[end] == '\r';
  if (cr && end + 1 == end_ && !would_block()) fill();
  const std::string_view rest = unread().substr(size);
  std::string_view line = unread().substr(0, size);
  ending_ = rest.substr(0, rest.starts_with("\r\n") ? 2 : 1);
  after_cr_ = cr && rest.size() == 1;
  begin_ += size + ending_.size();
  if (!continued_) ++line_number_;
  continued_ = false;
  if (line.starts_with(kBom)) line.remove_prefix(kBom.size());  // files joined with cat
  return line;
}

std::string_view LineReader::take_piece() {
  const std::string_view text = unread();
  size_t size = kPieceBytes;
  while (size > 0 && !is_ascii_space(text[size - 1])) --size;
  if (size == 0) {
    size = kPieceBytes;
    while (size > kPieceBytes - 3 && is_utf8_continuation(text[size])) --size;
  }
  begin_ += size;
  ending_ = {};
  if (!continued_) ++line_number_;
  continued_ = true;
  return text.substr(0, size);
}

std::string_view LineReader::skip_long_line() {
  problem_ = record_too_long();
  if (bad_records_ == BadRecords::error) reject(line_number_ + 1, problem_);  // it may never end
  while (find_line_end() == end_) {
    begin_ = end_;
    if (!fill()) break;
  }
  take_line(find_line_end());
  return ending_.substr(0, 0);
}

void LineReader::check(std::string_view text) {
  problem_.clear();
  if (raw_ || text.data() + text.size() <= buffer_.get() + checked_) return;
  if (has_nul(text)) {
    problem_ =
        message("this is not text: it holds a NUL byte; remove that, or name the right $encoding");
  } else if (simdjson::validate_utf8(text)) {
    check_ahead();
  } else if (decoder_) {
    problem_ = message("this is not {}; name the right $encoding", printable(encoding_));
  } else {
    problem_ = message("this is not UTF-8; name the file's encoding, as in $encoding WINDOWS-1252");
  }
}

// One check of many short lines is much quicker than a check of each.
void LineReader::check_ahead() {
  std::string_view ahead = unread().substr(0, kSampleBytes);
  while (!ahead.empty() && (ahead.back() & 0x80) != 0) ahead.remove_suffix(1);
  if (!has_nul(ahead) && simdjson::validate_utf8(ahead)) checked_ = begin_ + ahead.size();
}

void LineReader::start() {
  while (fill() && end_ < kSampleBytes && !would_block()) {
  }
  had_bom_ = unread().starts_with(kBom);
  if (had_bom_) begin_ += kBom.size();
  if (raw_ || (holds_requests() && stream_.is_pipe())) return;
  const std::string problem = problem_with_start(unread().substr(0, kSampleBytes));
  if (!problem.empty()) throw error(1, problem);
}

bool LineReader::would_block() const {
  return !at_end_ && (decoder_ ? decoder_->would_block() : stream_.would_block());
}

bool LineReader::fill() {
  if (at_end_) return false;
  if (capacity_ - end_ < kBlockBytes) make_room();
  const std::span room(buffer_.get() + end_, kBlockBytes);
  const size_t size = decoder_ ? decoder_->read(room) : stream_.read(room);
  end_ += size;
  at_end_ = size == 0;
  return !at_end_;
}

void LineReader::make_room() {
  if (begin_ > 0) {
    std::memmove(buffer_.get(), buffer_.get() + begin_, end_ - begin_);
    for (size_t* offset : {&end_, &checked_, &next_lf_, &next_cr_}) {
      *offset -= std::min(*offset, begin_);
    }
    discarded_ += std::exchange(begin_, 0);
  }
  if (capacity_ - end_ >= 2 * kBlockBytes) return;
  const size_t capacity = end_ + end_ / 4 + 2 * kBlockBytes;
  auto* grown = static_cast<char*>(std::realloc(buffer_.get(), capacity));
  if (grown == nullptr) {
    throw error(line_number_ + 1,
                fmt::format("the line does not fit in memory (the limit is {} MiB); split it",
                            kLongestRecord / kMebibyte));
  }
  static_cast<void>(buffer_.release());
  buffer_.reset(grown);
  capacity_ = capacity;
}

}  // namespace wordkiln
