#include "wordkiln/io/record_copier.h"

#include <utility>

#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {

RecordCopier::RecordCopier(const RecordReader& reader, const std::string& output,
                           std::string encoding)
    : reader_(reader),
      output_(output, output == kStandardStream ? Compression::none
                                                : reader.lines().stream().compression()),
      encoding_(std::move(encoding)) {}

void RecordCopier::start(std::string_view insertion, size_t offset) {
  const LineReader& lines = reader_.lines();
  const std::string& preamble = reader_.parser().preamble();
  Copy copy{std::string(lines.had_bom() ? kBom : "") + preamble};
  size_t after_gap = preamble.size() - offset;
  if (lines.decoder() != nullptr) {
    copy.bytes = lines.decoder()->take_original(lines.position());
    measurer_.emplace(encoding_, copy.bytes);
    newline_ = encoder_.emplace(encoding_, copy.bytes).encode(newline_);
    after_gap = measurer_->encode(preamble.substr(offset)).size();
  }
  copy.gap = copy.bytes.size() - std::min(after_gap, copy.bytes.size());
  write_copy(copy, std::string(insertion));
}

void RecordCopier::copy_last(size_t offset, Copy& copy) {
  const std::string_view raw = reader_.raw();
  Decoder* decoder = reader_.lines().decoder();
  if (decoder == nullptr) {
    copy.bytes = raw;
    copy.gap = offset;
    return;
  }
  const uint64_t end = reader_.lines().position() - reader_.parser().read_ahead();
  decoder->take_original(end - raw.size());  // blank lines and bad records
  copy.bytes = decoder->take_original(end);
  const size_t after_gap = measurer_->encode(std::string(raw.substr(offset))).size();
  copy.gap = copy.bytes.size() - std::min(after_gap, copy.bytes.size());
}

void RecordCopier::write(const Copy& copy, const std::string& insertion) {
  if (std::exchange(has_written_, true)) write_text(std::string(reader_.parser().separator()));
  write_copy(copy, insertion);
  is_inside_line_ = !copy.bytes.ends_with(newline_);
}

void RecordCopier::commit(bool end_line) {
  write_text(std::string(reader_.parser().epilogue()));
  if (end_line && is_inside_line_) output_.write(newline_);
  output_.commit();
}

void RecordCopier::write_text(const std::string& text) {
  if (!text.empty()) output_.write(encoder_ ? encoder_->encode(text) : text);
}

void RecordCopier::write_copy(const Copy& copy, const std::string& insertion) {
  output_.write(std::string_view(copy.bytes).substr(0, copy.gap));
  write_text(insertion);
  output_.write(std::string_view(copy.bytes).substr(copy.gap));
}

}  // namespace wordkiln
