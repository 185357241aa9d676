#include <algorithm>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/json_document.h"
#include "wordkiln/io/json_fields.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

using Field = JsonObject::Field;
using Kind = JsonObject::Kind;

bool lies_under(const Field& field, std::string_view parent) {
  return field.path.starts_with(parent) && field.path.size() > parent.size() &&
         field.path[parent.size()] == '.';
}

// The key that gives the share of the label beside it, in a list of objects.
bool is_score(const Field& field) {
  const std::string_view key = std::string_view(field.path).substr(field.parent_size + 1);
  return key == "score" || key == "probability" || key == "prob" || key == "confidence";
}

// JSON records: one a line, or those of a document.
class JsonParser final : public RecordParser {
 public:
  JsonParser(LineReader& lines, const InputOptions& options, Reading reading, InputFormat format)
      : lines_(lines),
        options_(options),
        reading_(reading),
        position_names_(label_column_names(options)) {
    if (format == InputFormat::json) {
      options_ = document_.emplace(lines, options).options();
      preamble_ = document_->preamble();
    }
    // The first record may lack a key that the others have, but more queries may not have arrived.
    constexpr size_t kSampleLines = 200;
    if (!document_ && reading == Reading::queries) return;
    for (const std::string_view text :
         document_ ? document_->sample() : first_lines(lines.peek(kDetectionBytes), kSampleLines)) {
      if (object_.parse(text, true).empty()) paths_.learn(object_);
    }
  }

  bool next(Record& record) override {
    if (!(document_ ? next_item(record) : next_line(record))) return false;
    if (!record.error.empty()) return true;
    if (document_ && trim(raw_).starts_with('"')) {  // a list of texts
      record.error = object_.parse(fmt::format(R"({{"text":{}}})", raw_));
    } else {
      record.error = object_.parse(raw_, !fields_ || fields_->reach_into_lists);
    }
    if (record.error.empty() && !fields_) record.error = choose(record.line);
    if (record.error.empty()) record.error = fill(record);
    return true;
  }

  std::string_view separator() const override {
    return document_ && document_->is_list() ? "," : "";
  }
  std::string_view epilogue() const override {
    return document_ ? document_->epilogue() : std::string_view();
  }
  size_t end_of_fields() const override {
    return trim(raw_).data() + trim(raw_).size() - 1 - raw_.data();
  }
  bool has_field(std::string_view name) const override { return object_.has_key(name); }

 private:
  bool next_line(Record& record) {
    for (std::string_view line; lines_.next_unchecked(line);) {
      record.error = lines_.problem();
      if (record.error.empty() && trim(line).empty() && !lines_.holds_requests()) continue;
      raw_ = with_ending(line, lines_);
      record.line = lines_.line_number();
      return true;
    }
    return false;
  }

  bool next_item(Record& record) {
    JsonDocument::Item item;
    if (!document_->next(item)) return false;
    raw_ = item.text;
    record.line = item.line;
    record.error = item.problem;
    return true;
  }

  const Field* find(std::string_view path) const {
    const auto fields = object_.fields();
    const auto found = std::find_if(fields.rbegin(), fields.rend(),  // a repeated key's last value
                                    [&](const Field& field) { return field.path == path; });
    return found == fields.rend() ? nullptr : &*found;
  }

  // These return what is wrong with the object, or nothing.

  std::string choose(uint64_t line) {
    paths_.learn(object_);
    try {
      fields_ = paths_.choose(options_, reading_, lines_.place(line));
    } catch (const Error& error) {
      if (!lines_.holds_requests()) throw;
      paths_ = {};  // the next request may be a good one
      return error.marked();
    }
    for (const std::string& path : fields_->label_columns)
      column_labels_.push_back(label_of_column(path, options_));
    return {};
  }

  std::string fill(Record& record) {
    std::string problem = fill_text(record);
    if (problem.empty() && fields_->id) problem = fill_id(record);
    if (const Field* order = fields_->order ? find(*fields_->order) : nullptr) {
      if (order->kind == Kind::scalar) record.order = order->values.front();
    }
    if (problem.empty() && fields_->weight) problem = fill_weight(record);
    if (problem.empty() && fields_->label) problem = fill_labels(record);
    for (size_t i = 0; i < column_labels_.size() && problem.empty(); ++i)
      problem = fill_share(record, find(fields_->label_columns[i]), column_labels_[i]);
    return problem;
  }

  std::string fill_text(Record& record) const {
    bool found = false;
    for (const std::string& path : fields_->text) {
      const Field* field = find(path);
      if (field == nullptr) continue;
      found = true;
      if (field->kind == Kind::nested_list) return wrong_kind(path, "a text or a list of tokens");
      for (const std::string_view value : field->values) {
        if (field->kind != Kind::list) {
          add_text(record, value);
        } else if (!value.empty()) {
          record.tokens.emplace_back(value);
        }
      }
    }
    const bool may_be_missing = !options_.group_by.empty();  // a log has events of many kinds
    return found || may_be_missing
               ? ""
               : wrong_kind(fields_->text.front(), "a text or a list of tokens");
  }

  std::string fill_labels(Record& record) {
    const Field* field = find(*fields_->label);
    if (field == nullptr) return fill_from_map(record);
    if (field->kind == Kind::nested_list) return fill_from_objects(record);
    if (field->kind == Kind::gathered) return fill_from_gathered(record, *field);
    const bool is_scalar = field->kind == Kind::scalar;
    if (options_.label_from == LabelFrom::positions) {
      return add_labels_by_position(
          record, is_scalar ? split_shares(field->values.front()) : field->values, position_names_);
    }
    for (const std::string_view value : field->values) {
      add_labels(record, value, is_scalar ? options_.label_separator : std::string_view());
    }
    return {};
  }

  // {"a": 0.9, "b": 0.1}
  std::string fill_from_map(Record& record) const {
    const std::string& path = *fields_->label;
    for (const Field& field : object_.fields()) {
      if (!lies_under(field, path)) continue;
      std::string problem =
          fill_share(record, &field, std::string_view(field.path).substr(path.size() + 1));
      if (!problem.empty()) return problem;
    }
    return {};
  }

  static std::string fill_share(Record& record, const Field* field, std::string_view label) {
    if (field == nullptr || field->kind == Kind::null) return {};
    if (field->kind != Kind::scalar) return wrong_kind(field->path, "0, 1 or a share");
    return add_label_by_share(record, label, field->values.front());
  }

  // [{"name": "a"}, {"name": "b"}], where the options do not name the key.
  std::string fill_from_objects(Record& record) {
    if (!std::exchange(fields_->reach_into_lists, true)) {
      if (std::string problem = object_.parse(raw_, true); !problem.empty()) return problem;
    }
    std::vector<std::string> keys;
    for (const Field& field : object_.fields()) {
      if (field.kind == Kind::gathered && lies_under(field, *fields_->label) && !is_score(field)) {
        keys.push_back(field.path);
      }
    }
    if (keys.empty()) return wrong_kind(*fields_->label, "a label or a list of labels");
    if (keys.size() == 1) return fill_from_gathered(record, *find(keys.front()));
    return message(
        "cannot tell which key of the objects holds the label; give $label_field one of {}",
        list_names(keys));
  }

  std::string fill_from_gathered(Record& record, const Field& labels) const {
    const auto fields = object_.fields();
    const auto scores = std::find_if(fields.begin(), fields.end(), [&](const Field& field) {
      return field.kind == Kind::gathered && &field != &labels && is_score(field) &&
             field.path.compare(0, field.parent_size, labels.path, 0, labels.parent_size) == 0;
    });
    const bool has_scores = scores != fields.end() && !scores->values.empty();
    if (has_scores && scores->values.size() != labels.values.size()) {
      return wrong_kind(scores->path, "a share for each label");
    }
    std::string problem;
    for (size_t i = 0; i < labels.values.size() && problem.empty(); ++i) {
      problem = add_label_by_share(record, labels.values[i], has_scores ? scores->values[i] : "1");
    }
    return problem;
  }

  std::string fill_id(Record& record) const {
    const Field* field = find(*fields_->id);
    if (field == nullptr ? !options_.group_by.empty() : field->kind == Kind::null) return {};
    if (field == nullptr || field->kind != Kind::scalar) return wrong_kind(*fields_->id, "an id");
    record.id = field->values.front();
    record.id_is_number = field->is_number;
    return {};
  }

  std::string fill_weight(Record& record) const {
    const Field* field = find(*fields_->weight);
    if (field == nullptr || field->kind == Kind::null) return {};
    if (field->kind != Kind::scalar) return wrong_kind(*fields_->weight, "a weight");
    return set_weight(record, field->values.front(), false);
  }

  static std::string wrong_kind(std::string_view path, std::string_view wanted) {
    return fmt::format("expected {} under the key {}", wanted, quote(path));
  }

  LineReader& lines_;
  InputOptions options_;
  Reading reading_;
  std::vector<std::string> position_names_;
  std::vector<std::string> column_labels_;
  std::optional<JsonDocument> document_;
  JsonObject object_;
  JsonPaths paths_;
  std::optional<JsonFields> fields_;  // chosen at the first record
};

}  // namespace

std::unique_ptr<RecordParser> make_json_parser(LineReader& lines, const InputOptions& options,
                                               Reading reading, InputFormat format) {
  return std::make_unique<JsonParser>(lines, options, reading, format);
}

}  // namespace wordkiln
