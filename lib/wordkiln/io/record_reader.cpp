#include "wordkiln/io/record_reader.h"

#include <algorithm>

#include "wordkiln/io/detect_format.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"
#include "wordkiln/io/targets.h"

namespace wordkiln {
namespace {

std::unique_ptr<RecordParser> make_parser(InputFormat format, LineReader& lines,
                                          const InputOptions& options, Reading reading) {
  if (!options.group_by.empty() && reading != Reading::corpus)
    throw UsageError("this works on single records, and cannot group them; leave out $group_by");
  if (format == InputFormat::csv) return make_csv_parser(lines, options, reading);
  if (format == InputFormat::jsonl || format == InputFormat::json) {
    return make_json_parser(lines, options, reading, format);
  }
  if (!options.group_by.empty() && !lines.peek(1).empty()) {
    throw UsageError("{}: only CSV and JSONL have fields; leave out $group_by", lines.name());
  }
  if (!options.id_field.empty() && reading == Reading::queries && !lines.peek(1).empty()) {
    throw UsageError("{}: only CSV and JSONL have fields; leave out $id_field", lines.name());
  }
  if (options.label_from == LabelFrom::folder && reading != Reading::corpus) {
    return make_whole_file_parser(lines, reading);
  }
  if (format == InputFormat::text) return make_text_parser(lines, options, reading);
  if (reading == Reading::corpus) {
    throw Error("{}: sparse data has no words; train $model classifier on it", lines.name());
  }
  return make_sparse_parser(lines, reading);
}

}  // namespace

void refuse_replies(const InputOptions& options) {
  if (options.bad_records == BadRecords::reply)
    throw UsageError("only predict can reply to a bad record; use $bad_records skip");
}

RecordReader::RecordReader(const std::string& path, const InputOptions& options, Reading reading,
                           Progress& progress)
    : RecordReader(std::make_unique<LineReader>(path, options, progress), options, reading) {}

RecordReader::RecordReader(std::unique_ptr<LineReader> lines, const InputOptions& options,
                           Reading reading)
    : lines_(std::move(lines)),
      reading_(reading),
      format_(detect_format(*lines_, options, reading)),
      parser_(make_parser(format_, *lines_, options, reading)) {
  if (reading != Reading::queries) refuse_replies(options);
  if (!has_targets(reading) || !labels_by_path(options)) return;
  if (lines_->path() == kStandardStream || lines_->path().starts_with("/dev/fd/")) {
    throw UsageError("{} has no name to take a label from; give files, or leave out $label_from",
                     lines_->name());
  }
  label_of_file_ = label_from_path(lines_->path(), options.label_from);
}

RecordReader::~RecordReader() = default;

bool RecordReader::next(Record& record) {
  for (record.clear(); parser_->next(record); record.clear()) {
    if (!label_of_file_.empty()) {
      record.labels.clear();
      add_label(record, label_of_file_);
    }
    if (record.error.empty() && has_targets(reading_))
      record.error = resolve_targets(record, reading_, parser_->dialect().delimiter == ';');
    if (record.error.empty()) {
      remove_repeats(record.labels);
      record.continued = lines_->continued();
      return true;
    }
    if (lines_->holds_requests()) {
      record = {.line = record.line, .error = record.error};
      return true;
    }
    lines_->reject(record.line, record.error);
  }
  lines_->report_skipped();
  return false;
}

bool RecordReader::idle() { return lines_->idle(); }
std::string_view RecordReader::raw() const { return parser_->raw(); }

}  // namespace wordkiln
