#include "wordkiln/io/record_reader.h"

#include <algorithm>

#include "wordkiln/io/detect_format.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

std::unique_ptr<RecordParser> make_parser(InputFormat format, LineReader& lines,
                                          const InputOptions& options, Reading reading) {
  if (format == InputFormat::csv) return make_csv_parser(lines, options, reading);
  if (format == InputFormat::jsonl) return make_jsonl_parser(lines, options, reading);
  if (!options.id_field.empty() && reading == Reading::queries && !lines.peek(1).empty()) {
    throw UsageError("{}: only CSV and JSONL have fields; leave out --id-field", lines.name());
  }
  if (format == InputFormat::text) return make_text_parser(lines, options, reading);
  if (reading == Reading::corpus) {
    throw Error("{}: sparse data has no words; train --model classifier on it", lines.name());
  }
  return make_sparse_parser(lines, reading);
}

void clear(Record& record) {
  record.text.clear();
  record.tokens.clear();
  record.features.clear();
  record.labels.clear();
  record.id.clear();
  record.id_is_number = false;
  record.weight = 1;
}

// Keeps the order of a usual number of labels; sorts a great many, to stay quick.
void remove_repeats(std::vector<std::string>& labels) {
  constexpr size_t kMostUnsorted = 64;
  auto end = labels.end();
  if (labels.size() > kMostUnsorted) {
    std::sort(labels.begin(), end);
    end = std::unique(labels.begin(), end);
  } else {
    for (auto at = labels.begin(); at != end; ++at) end = std::remove(at + 1, end, *at);
  }
  labels.erase(end, labels.end());
}

}  // namespace

RecordReader::RecordReader(const std::string& path, const InputOptions& options, Reading reading,
                           Progress& progress)
    : RecordReader(std::make_unique<LineReader>(path, options, progress), options, reading) {}

RecordReader::RecordReader(std::unique_ptr<LineReader> lines, const InputOptions& options,
                           Reading reading)
    : lines_(std::move(lines)),
      format_(detect_format(*lines_, options, reading)),
      parser_(make_parser(format_, *lines_, options, reading)) {}

RecordReader::~RecordReader() = default;

bool RecordReader::next(Record& record) {
  clear(record);
  if (!parser_->next(record)) return false;
  remove_repeats(record.labels);
  return true;
}

bool RecordReader::idle() { return lines_->idle(); }
bool RecordReader::continued() const { return lines_->continued(); }
std::string_view RecordReader::raw() const { return parser_->raw(); }

RecordStream::RecordStream(std::span<const std::string> inputs, InputOptions options,
                           Reading reading, Progress& progress)
    : files_(expand_inputs(inputs)),
      options_(std::move(options)),
      reading_(reading),
      progress_(progress),
      total_size_(total_size(files_)) {}

bool RecordStream::next(Record& record) {
  while (!reader_ || !reader_->next(record)) {
    if (next_file_ == files_.size()) return false;
    if (reader_) finished_size_ += reader_->lines().stream().position();
    reader_ = std::make_unique<RecordReader>(files_[next_file_++], options_, reading_, progress_);
  }
  return true;
}

Error RecordStream::error(const Record& record, std::string_view problem) const {
  return reader_->lines().error(record.line, problem);
}

std::string RecordStream::name() const {
  if (files_.empty()) return "the input";
  if (files_.size() == 1) return input_name(files_.front());
  const size_t others = files_.size() - 1;
  return fmt::format("{} and {} more file{}", input_name(files_.front()), others,
                     others == 1 ? "" : "s");
}

std::optional<double> RecordStream::fraction() const {
  if (!total_size_ || *total_size_ == 0) return std::nullopt;
  const uint64_t done = finished_size_ + (reader_ ? reader_->lines().stream().position() : 0);
  return std::min(1.0, static_cast<double>(done) / static_cast<double>(*total_size_));
}

}  // namespace wordkiln
