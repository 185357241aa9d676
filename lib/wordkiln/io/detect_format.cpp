#include "wordkiln/io/detect_format.h"

#include <algorithm>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/csv_layout.h"
#include "wordkiln/io/fields.h"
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
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return InputFormat::jsonl;
  }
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
    const size_t start = std::min(text.find_first_not_of(" \t\r\n"), text.size());
    if (text.find_first_of("\r\n", start) != std::string_view::npos) break;
  }
  return lines.unread();
}

bool begins_json(std::string_view line) {
  return line.starts_with('{') && trim(line.substr(1)).starts_with('"') &&
         line.find(':') != std::string_view::npos;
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
  if (options.input_format != InputFormat::automatic) return options.input_format;
  const bool has_fields = names_a_field(options);
  if (reading == Reading::queries && !has_fields && lines.name() == input_name(kStandardStream)) {
    return InputFormat::text;
  }
  const std::string_view sample = peek_sample(lines, reading).substr(0, kDetectionBytes);
  const Lines first = first_lines(sample, kSampleLines);
  const InputFormat named = format_named_by(lines.name());
  if (first.empty()) return named == InputFormat::automatic ? InputFormat::text : named;

  if (begins_json(first.front())) return InputFormat::jsonl;
  if (begins_with_label(first.front()) && options.id_field.empty()) return InputFormat::text;
  if (named != InputFormat::automatic) return named;
  if (first.front().starts_with("[{\"") ||
      (first.front().starts_with("[\"") && first.front().ends_with("\"]"))) {
    return InputFormat::jsonl;
  }
  if (has_fields || begins_a_table(first.front())) return InputFormat::csv;
  if (reading == Reading::corpus || sample.find(kLabelPrefix) != std::string_view::npos) {
    return InputFormat::text;
  }
  if (is_sparse(first)) return InputFormat::sparse;
  return reading == Reading::labelled && may_be_table(first) ? InputFormat::csv : InputFormat::text;
}

}  // namespace wordkiln
