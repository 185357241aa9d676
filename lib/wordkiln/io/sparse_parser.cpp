#include <cfloat>
#include <optional>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

struct SparseHeader {
  uint64_t examples;
  uint64_t features;
  uint64_t labels;
};

std::optional<SparseHeader> parse_header(std::string_view line) {
  const auto examples = parse_number<uint64_t>(take_word(line));
  const auto features = parse_number<uint64_t>(take_word(line));
  const auto labels = parse_number<uint64_t>(take_word(line));
  if (!examples || !features || !labels || !trim(line).empty()) return std::nullopt;
  return SparseHeader{*examples, *features, *labels};
}

// These return what is wrong with their input, or nothing.

std::string parse_labels(std::string_view field, const std::optional<SparseHeader>& header,
                         Record& record) {
  while (!field.empty()) {
    const std::string_view text = field.substr(0, field.find(','));
    field.remove_prefix(std::min(text.size() + 1, field.size()));
    const auto label = parse_number<double>(text);  // +1, 1 and 1.0 are one label
    if (!label || *label != std::trunc(*label) || std::abs(*label) > 0x1p53) {
      return message("label {} is not an integer; for scores, train $model regressor", quote(text));
    }
    if (header && (*label < 0 || *label >= static_cast<double>(header->labels))) {
      return fmt::format("label {} is outside the header's {} labels", text, header->labels);
    }
    record.labels.push_back(std::to_string(static_cast<int64_t>(*label)));
  }
  return {};
}

std::string parse_feature(std::string_view field, const std::optional<SparseHeader>& header,
                          Record& record) {
  const size_t colon = field.find(':');
  const auto id = parse_number<uint32_t>(field.substr(0, colon));
  const auto value =
      colon == std::string_view::npos ? 1.0 : parse_number<double>(field.substr(colon + 1));
  if (!id || !value || std::abs(*value) > FLT_MAX) {
    return fmt::format("expected a feature such as 12:0.5, with an id below 2^32, but found {}",
                       quote(field));
  }
  if (header && *id >= header->features) {
    return fmt::format("feature {} is outside the header's {} features", *id, header->features);
  }
  record.features.push_back({*id, static_cast<float>(*value)});
  return {};
}

std::string parse_example(std::string_view line, const std::optional<SparseHeader>& header,
                          Reading reading, Record& record) {
  line = line.substr(0, line.find('#'));
  std::string problem;
  const bool may_have_labels = !line.empty() && !is_ascii_space(line.front());
  std::string_view field = take_word(line);
  if (may_have_labels && field.find(':') == std::string_view::npos) {
    if (field.ends_with(',')) return "the labels end in a comma; write them as 1,2,3";
    if (reading == Reading::scored) {
      record.score = parse_number<double>(field);
      if (!record.score) return fmt::format("the score {} is not a number", quote(field));
    } else if (reading == Reading::labelled || !parse_number<double>(field)) {
      problem = parse_labels(field, header, record);
    }
    field = take_word(line);
  }
  for (; problem.empty() && !field.empty(); field = take_word(line)) {
    if (!field.starts_with("qid:")) problem = parse_feature(field, header, record);
  }
  return problem;
}

// LIBSVM and extreme-classification data: `label,label feature:value ...`.
class SparseParser final : public RecordParser {
 public:
  SparseParser(LineReader& lines, Reading reading) : lines_(lines), reading_(reading) {}

  bool next(Record& record) override {
    for (std::string_view line; lines_.next_unchecked(line);) {
      raw_ = with_ending(line, lines_);
      record.line = lines_.line_number();
      record.error = lines_.problem();
      if (!record.error.empty()) return true;
      if (is_example(line)) {
        ++examples_;
        record.error = parse_example(line, header_, reading_, record);
        return true;
      }
      if (lines_.holds_requests()) {
        record.error = "the line holds no example";
        return true;
      }
    }
    check_count();
    return false;
  }

 private:
  bool is_example(std::string_view line) {
    const bool blank = trim(line).empty();
    if (examples_ == 0 && !header_ && (header_ = parse_header(line))) return false;
    if (!blank) return !trim(line).starts_with('#');
    ++blank_lines_;
    return reading_ == Reading::queries && !line.empty();  // a space: no labels and no features
  }

  void check_count() {
    if (header_ &&
        (header_->examples < examples_ || header_->examples > examples_ + blank_lines_)) {
      lines_.progress().warn(fmt::format("{}: the header promises {} examples but there are {}",
                                         lines_.name(), header_->examples, examples_));
    }
    header_.reset();
  }

  LineReader& lines_;
  Reading reading_;
  std::optional<SparseHeader> header_;
  uint64_t examples_ = 0;
  uint64_t blank_lines_ = 0;
};

}  // namespace

bool is_sparse_header(std::string_view line) { return parse_header(line).has_value(); }

bool is_sparse_example(std::string_view line) {
  Record record;
  return line.find(':') != std::string_view::npos &&
         parse_example(line, {}, Reading::queries, record).empty();
}

std::unique_ptr<RecordParser> make_sparse_parser(LineReader& lines, Reading reading) {
  return std::make_unique<SparseParser>(lines, reading);
}

}  // namespace wordkiln
