#include "wordkiln/base/strings.h"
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
        prefix_(options.label_prefix.empty() ? kLabelPrefix : options.label_prefix) {}

  bool next(Record& record) override {
    std::string_view line;
    if (!next_line(line)) return false;
    raw_ = with_ending(line, lines_);
    record.line = lines_.line_number();
    if (reading_ == Reading::corpus) {
      record.text = line;
    } else {
      separate_labels(trim(line), record);
    }
    return true;
  }

 private:
  bool next_line(std::string_view& line) {
    while (true) {
      const bool inside_line = lines_.continued();
      if (!(reading_ == Reading::corpus ? lines_.next_piece(line) : lines_.next(line))) break;
      if (reading_ == Reading::queries || inside_line || !trim(line).empty()) return true;
    }
    return false;
  }

  void separate_labels(std::string_view line, Record& record) const {
    size_t copied = 0;
    for (size_t at = line.find(prefix_); at != std::string_view::npos;
         at = line.find(prefix_, std::max(copied, at + 1))) {
      if (!starts_word(line, at)) continue;
      record.text += line.substr(copied, at - copied);
      const size_t begin = at + prefix_.size();
      for (copied = begin; copied < line.size() && space_at(line, copied) == 0;) ++copied;
      if (reading_ == Reading::labelled && copied > begin) {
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
};

}  // namespace

std::unique_ptr<RecordParser> make_text_parser(LineReader& lines, const InputOptions& options,
                                               Reading reading) {
  return std::make_unique<TextParser>(lines, options, reading);
}

}  // namespace wordkiln
