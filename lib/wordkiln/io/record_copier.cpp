#include "wordkiln/io/record_copier.h"

#include <utility>

#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {

RecordCopier::RecordCopier(const RecordReader& reader, std::span<const std::string> outputs,
                           std::string encoding)
    : reader_(reader), encoding_(std::move(encoding)) {
  for (const std::string& path : outputs) {
    outputs_.emplace_back(
        path, path == kStandardStream ? Compression::none : reader.lines().stream().compression());
  }
}

void RecordCopier::start(std::span<const std::string> insertions, size_t offset) {
  const LineReader& lines = reader_.lines();
  const std::string& preamble = reader_.parser().preamble();
  Copy copy{std::string(lines.had_bom() ? kBom : "") + preamble};
  size_t after_gap = preamble.size() - offset;
  if (lines.decoder() != nullptr) {
    copy.bytes = lines.decoder()->take_original(lines.position());
    measurer_.emplace(encoding_, copy.bytes);
    for (Output& out : outputs_)
      out.newline = out.encoder.emplace(encoding_, copy.bytes).encode(out.newline);
    after_gap = measurer_->encode(preamble.substr(offset)).size();
  }
  copy.gap = copy.bytes.size() - std::min(after_gap, copy.bytes.size());
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].write_copy(copy, insertions[i]);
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

void RecordCopier::write(size_t output, const Copy& copy, const std::string& insertion) {
  Output& out = outputs_[output];
  if (std::exchange(out.has_written, true))
    out.write_text(std::string(reader_.parser().separator()));
  out.write_copy(copy, insertion);
  out.is_inside_line = !copy.bytes.ends_with(out.newline);
}

void RecordCopier::commit(size_t output, bool end_line) {
  Output& out = outputs_[output];
  out.write_text(std::string(reader_.parser().epilogue()));
  if (end_line && out.is_inside_line) out.file.write(out.newline);
  out.file.commit();
}

void RecordCopier::Output::write_text(const std::string& text) {
  if (!text.empty()) file.write(encoder ? encoder->encode(text) : text);
}

void RecordCopier::Output::write_copy(const Copy& copy, const std::string& insertion) {
  file.write(std::string_view(copy.bytes).substr(0, copy.gap));
  write_text(insertion);
  file.write(std::string_view(copy.bytes).substr(copy.gap));
}

}  // namespace wordkiln
