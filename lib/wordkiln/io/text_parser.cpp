#include "wordkiln/base/strings.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/record_parser.h"
#include "wordkiln/io/spaces.h"

namespace wordkiln {
namespace {

// A record a line, in which words that begin with `__label__` may be labels.
class TextParser final : public RecordParser {
 public:
  TextParser(LineReader& lines, const InputOptions& options, Reading reading)
      : lines_(lines),
        reading_(reading),
        prefix_(options.label_prefix.empty() ? kLabelPrefix : options.label_prefix),
        separator_(options.label_separator),
        first_word_is_label_(options.label_from == LabelFrom::first_word) {}

  bool next(Record& record) override {
    std::string_view line;
    if (!next_line(line)) return false;
    raw_ = with_ending(line, lines_);
    record.line = lines_.line_number();
    record.error = lines_.problem();
    if (reading_ == Reading::corpus) {
      record.text = line;
    } else if (record.error.empty()) {
      if (first_word_is_label_) add_labels_in(take_first_word(line), record);
      separate_labels(trim(line), record);
    }
    return true;
  }

 private:
  bool next_line(std::string_view& line) {
    while (true) {
      const bool inside_line = lines_.continued();
      if (!(reading_ == Reading::corpus ? lines_.next_piece(line) : lines_.next_unchecked(line))) {
        return false;
      }
      if (reading_ == Reading::queries || inside_line) return true;
      if (!trim(line).empty() || !lines_.problem().empty()) return true;
    }
  }

  std::string_view take_first_word(std::string_view& line) const {
    while (!line.empty() && space_at(line, 0) > 0) line.remove_prefix(space_at(line, 0));
    size_t end = 0;
    while (end < line.size() && space_at(line, end) == 0) ++end;
    const std::string_view word = line.substr(0, end);
    line.remove_prefix(end);
    return word;
  }

  void add_labels_in(std::string_view word, Record& record) const {
    if (has_targets(reading_)) add_labels(record, word, separator_);
  }

  void separate_labels(std::string_view line, Record& record) const {
    size_t copied = 0;
    for (size_t at = line.find(prefix_); at != std::string_view::npos;
         at = line.find(prefix_, std::max(copied, at + 1))) {
      if (!starts_word(line, at)) continue;
      record.text += line.substr(copied, at - copied);
      const size_t begin = at + prefix_.size();
      for (copied = begin; copied < line.size() && space_at(line, copied) == 0;) ++copied;
      if (!separator_.empty()) {
        add_labels_in(line.substr(begin, copied - begin), record);
      } else if (has_targets(reading_) && copied > begin) {
        record.labels.emplace_back(line.substr(begin, copied - begin));
      }
      while (copied < line.size() && space_at(line, copied) > 0) copied += space_at(line, copied);
    }
    record.text += line.substr(copied);
    while (!record.text.empty() && is_ascii_space(record.text.back())) record.text.pop_back();
  }

  // Spaces beyond ASCII set a label apart only where the bytes are known to be UTF-8.
  size_t space_at(std::string_view line, size_t at) const {
    const size_t size = space_size(line.substr(at));
    return size > 1 && lines_.is_raw() ? 0 : size;
  }

  bool starts_word(std::string_view line, size_t at) const {
    if (at == 0) return true;
    size_t before = at - 1;
    while (before > 0 && at - before < 3 && is_utf8_continuation(line[before])) --before;
    return space_at(line, before) == at - before;
  }

  LineReader& lines_;
  Reading reading_;
  std::string prefix_;
  std::string separator_;
  bool first_word_is_label_;
};

// A file that is one record.
class WholeFileParser final : public RecordParser {
 public:
  WholeFileParser(LineReader& lines, Reading reading) : lines_(lines), reading_(reading) {}

  bool next(Record& record) override {
    if (std::exchange(done_, true)) return false;
    record.line = 1;
    for (std::string_view line; lines_.next_unchecked(line);) {
      whole_ += with_ending(line, lines_);
      record.error = whole_.size() > kLongestRecord ? record_too_long() : lines_.problem();
      if (record.error.empty()) continue;
      record.line = lines_.line_number();
      return true;
    }
    raw_ = whole_;
    add_text(record, whole_);
    return reading_ == Reading::queries || !record.text.empty();
  }

 private:
  LineReader& lines_;
  Reading reading_;
  std::string whole_;
  bool done_ = false;
};

}  // namespace

std::unique_ptr<RecordParser> make_text_parser(LineReader& lines, const InputOptions& options,
                                               Reading reading) {
  return std::make_unique<TextParser>(lines, options, reading);
}

std::unique_ptr<RecordParser> make_whole_file_parser(LineReader& lines, Reading reading) {
  return std::make_unique<WholeFileParser>(lines, reading);
}

}  // namespace wordkiln
