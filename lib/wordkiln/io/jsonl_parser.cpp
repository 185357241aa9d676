#include <algorithm>
#include <set>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/json_object.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

using Kind = JsonObject::Kind;

// One JSON object a line.
class JsonlParser final : public RecordParser {
 public:
  JsonlParser(LineReader& lines, InputOptions options, Reading reading)
      : lines_(lines), options_(std::move(options)), reading_(reading) {
    refuse_one_big_list();
    if (reading == Reading::queries) return;  // more of them may not have arrived
    // The first record may lack a key that the others have.
    constexpr size_t kSampleLines = 200;
    for (const std::string_view line : first_lines(lines.peek(kDetectionBytes), kSampleLines)) {
      if (object_.parse(line).empty()) learn_paths();
    }
  }

  bool next(Record& record) override {
    for (std::string_view line; lines_.next(line);) {
      if (trim(line).empty()) continue;
      raw_ = with_ending(line, lines_);
      std::string problem = object_.parse(line);
      if (problem.empty()) problem = fill(record);
      if (problem.empty()) return true;
      lines_.reject(problem);
      record = {};
    }
    return false;
  }

  size_t end_of_fields() const override {
    return trim(raw_).data() + trim(raw_).size() - 1 - raw_.data();
  }
  bool has_field(std::string_view name) const override { return object_.has_key(name); }

 private:
  void refuse_one_big_list() const {
    const std::string_view text = trim(lines_.unread());
    if (text.starts_with('[') && trim(text.substr(1)).starts_with('{')) {
      throw lines_.error(1,
                         "this is one JSON list, not an object on each line; convert it with "
                         "jq -c '.[]'");
    }
  }

  void learn_paths() {
    for (const JsonObject::Field& field : object_.fields()) {
      if (known_paths_.insert(field.path).second) paths_.push_back(field.path);
    }
  }

  const JsonObject::Field* find(size_t field) const {
    const auto fields = object_.fields();
    const auto exact = [&](const auto& other) { return other.path == paths_[field]; };
    auto found =
        std::find_if(fields.rbegin(), fields.rend(), exact);  // a repeated key's last value
    return found == fields.rend() ? nullptr : &*found;
  }

  // These return what is wrong with the object, or nothing.

  std::string fill(Record& record) {
    if (fields_.text.empty()) {
      learn_paths();
      fields_ = choose_fields(paths_, options_, reading_,
                              fmt::format("{}:{}", lines_.name(), lines_.line_number()));
    }
    record.line = lines_.line_number();
    std::string problem = fill_text(record);
    if (problem.empty() && fields_.label) problem = fill_labels(record);
    if (problem.empty() && fields_.id) problem = fill_id(record);
    if (problem.empty() && fields_.weight) problem = fill_weight(record);
    return problem;
  }

  std::string fill_text(Record& record) const {
    bool found = false;
    for (const size_t index : fields_.text) {
      const auto* field = find(index);
      if (field == nullptr) continue;
      found = true;
      if (field->kind == Kind::nested_list) return wrong_kind(index, "a text or a list of tokens");
      if (field->kind == Kind::scalar) add_text(record, field->values.front());
      if (field->kind != Kind::list) continue;
      for (const std::string_view token : field->values) {
        if (!token.empty()) record.tokens.emplace_back(token);
      }
    }
    return found ? "" : wrong_kind(fields_.text.front(), "a text or a list of tokens");
  }

  std::string fill_labels(Record& record) const {
    const auto* field = find(*fields_.label);
    if (field == nullptr ? is_object(*fields_.label) : field->kind == Kind::nested_list) {
      return wrong_kind(*fields_.label, "a label or a list of labels");
    }
    if (field == nullptr) return {};
    for (const std::string_view value : field->values) {
      add_labels(record, value, field->kind == Kind::list ? "" : options_.label_separator);
    }
    return {};
  }

  std::string fill_id(Record& record) const {
    const auto* field = find(*fields_.id);
    if (field != nullptr && field->kind == Kind::null) return {};
    if (field == nullptr || field->kind != Kind::scalar) return wrong_kind(*fields_.id, "an id");
    record.id = field->values.front();
    record.id_is_number = field->is_number;
    return {};
  }

  std::string fill_weight(Record& record) const {
    const auto* field = find(*fields_.weight);
    if (field == nullptr || field->kind == Kind::null) return {};
    if (field->kind != Kind::scalar) return wrong_kind(*fields_.weight, "a weight");
    return set_weight(record, field->values.front(), false);
  }

  bool is_object(size_t field) const {
    const std::string prefix = paths_[field] + '.';
    const auto fields = object_.fields();
    return std::any_of(fields.begin(), fields.end(),
                       [&](const auto& other) { return other.path.starts_with(prefix); });
  }

  std::string wrong_kind(size_t field, std::string_view wanted) const {
    return fmt::format("expected {} under the key {}", wanted, quote(paths_[field]));
  }

  LineReader& lines_;
  InputOptions options_;
  Reading reading_;
  JsonObject object_;
  std::vector<std::string> paths_;  // in the order first seen
  std::set<std::string> known_paths_;
  Fields fields_;
};

}  // namespace

std::unique_ptr<RecordParser> make_jsonl_parser(LineReader& lines, const InputOptions& options,
                                                Reading reading) {
  return std::make_unique<JsonlParser>(lines, options, reading);
}

}  // namespace wordkiln
