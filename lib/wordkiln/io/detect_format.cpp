#include "wordkiln/io/detect_format.h"

#include <algorithm>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_layout.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/json_document.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

constexpr size_t kSampleLines = 20;

using Lines = std::vector<std::string_view>;

InputFormat format_named_by(std::string_view path) {
  if (compression_named_by(path) != Compression::none) path = path.substr(0, path.rfind('.'));
  const std::string extension = ascii_lower(path.substr(std::min(path.rfind('.'), path.size())));
  if (extension == ".csv" || extension == ".tsv" || extension == ".tab") return InputFormat::csv;
  if (extension == ".jsonl" || extension == ".ndjson") return InputFormat::jsonl;
  if (extension == ".json") return InputFormat::json;
  if (extension == ".svm" || extension == ".libsvm") return InputFormat::sparse;
  return InputFormat::automatic;
}

// Queries from a pipe are judged by their first line, since the second may wait for an answer.
std::string_view peek_sample(LineReader& lines, Reading reading) {
  if (reading != Reading::queries) return lines.peek(kDetectionBytes);
  for (size_t wanted = 1; wanted <= kDetectionBytes; wanted = lines.unread().size() + 1) {
    if (lines.peek(wanted).size() < wanted) break;
    if (!lines.idle()) break;
    const std::string_view text = lines.unread();
    if (lines.holds_requests() && text.find('\n') != std::string_view::npos) break;
    const size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
    if (text.find_first_of("\r\n", start) != std::string_view::npos) break;
  }
  return lines.unread();
}

// An object, which may be spread over lines and be the first of a list.
bool begins_json(std::string_view text) {
  text = trim(text);
  if (text.starts_with('[')) text = trim(text.substr(1));
  if (!text.starts_with('{') || !(text = trim(text.substr(1))).starts_with('"')) return false;
  return text.substr(0, find_line_ending(text)).find(':') != std::string_view::npos;
}

// `__label__a some text`, but not the table row `__label__a,some text`.
bool begins_with_label(std::string_view line) {
  const std::string_view first = take_word(line);
  return first.starts_with(kLabelPrefix) && first.find_first_of(",;") == std::string_view::npos;
}

bool is_sparse(Lines lines) {
  std::erase_if(lines, [](std::string_view line) { return line.starts_with('#'); });
  const size_t examples = std::count_if(lines.begin(), lines.end(), is_sparse_example);
  return examples > 0 && (is_sparse_header(lines.front()) || 2 * examples >= lines.size());
}

bool may_be_table(const Lines& lines) {
  const size_t delimited = std::count_if(lines.begin(), lines.end(), [](std::string_view line) {
    return line.find_first_of(",\t;|") != std::string_view::npos;
  });
  return 2 * delimited > lines.size();
}

// Queries are often the very rows that were trained on, whose labels must not be read as text.
InputFormat format_of_queries(LineReader& lines, const InputOptions& options) {
  const auto table = find_labelled_table(lines, options);
  if (!table) return InputFormat::text;
  const char delimiter = table->dialect.delimiter;
  const std::string_view first = first_lines(lines.unread(), 1).front();
  // Prose has a space after its comma.
  if (delimiter == '\t' || first.find(std::string{delimiter, ' '}) != first.find(delimiter)) {
    return InputFormat::csv;
  }
  if (first_lines(lines.unread(), 2).size() == 1) return InputFormat::text;
  lines.progress().warn(
      message("{}: each line is read whole, as a text; if this is a table, pass $input_format csv",
              lines.name()));
  return InputFormat::text;
}

// Either kind of JSON may come as `jsonl` or `json`.
InputFormat guess_format(LineReader& lines, const InputOptions& options, Reading reading) {
  const bool has_fields = names_a_field(options);
  if (reading == Reading::queries && !has_fields && lines.path() == kStandardStream) {
    return InputFormat::text;
  }
  const std::string_view sample = peek_sample(lines, reading).substr(0, kDetectionBytes);
  const Lines first = first_lines(sample, kSampleLines);
  const InputFormat named = format_named_by(lines.name());
  // The first request may be as malformed as any other, but a table must begin with its header.
  if (lines.holds_requests() && lines.stream().is_pipe() && has_fields) {
    const bool is_table =
        !begins_json(sample) && has_text_column(first.empty() ? "" : first[0], options);
    return is_table ? InputFormat::csv : InputFormat::jsonl;
  }
  if (first.empty()) return named == InputFormat::automatic ? InputFormat::text : named;

  if (begins_json(sample)) return named == InputFormat::jsonl ? named : InputFormat::json;
  if (begins_with_label(first.front()) && options.id_field.empty()) return InputFormat::text;
  if (named != InputFormat::automatic) return named;
  if (first.front().starts_with("[\"") && first.front().ends_with("\"]")) return InputFormat::jsonl;
  if (has_fields || begins_a_table(first.front(), options)) return InputFormat::csv;
  if (reading == Reading::corpus || sample.find(kLabelPrefix) != std::string_view::npos) {
    return InputFormat::text;
  }
  if (is_sparse(first)) return InputFormat::sparse;
  if (!may_be_table(first) || !has_label_field(options)) return InputFormat::text;
  if (has_targets(reading)) return InputFormat::csv;
  return lines.stream().is_pipe() ? InputFormat::text : format_of_queries(lines, options);
}

}  // namespace

std::vector<std::string_view> first_lines(std::string_view sample, size_t most) {
  Lines lines;
  while (lines.size() < most && !(sample = trim(sample)).empty()) {
    const size_t size = find_line_ending(sample);
    lines.push_back(trim(sample.substr(0, size)));
    sample.remove_prefix(size);
  }
  return lines;
}

InputFormat detect_format(LineReader& lines, const InputOptions& options, Reading reading) {
  check_label_options(options);
  if (options.label_from == LabelFrom::folder || options.label_from == LabelFrom::first_word) {
    return InputFormat::text;
  }
  InputFormat format = options.input_format;
  if (format == InputFormat::automatic) {
    format = guess_format(lines, options, reading);
  } else if (format != InputFormat::jsonl) {
    return format;
  }
  if (format != InputFormat::json && format != InputFormat::jsonl) return format;
  const bool is_conversation = reading == Reading::queries && lines.stream().is_pipe();
  if (is_conversation && lines.holds_requests()) return InputFormat::jsonl;
  peek_sample(lines, reading);
  const bool may_be_one_line = format == InputFormat::json && !is_conversation;
  return is_json_document(lines, options, may_be_one_line) ? InputFormat::json : InputFormat::jsonl;
}

}  // namespace wordkiln
