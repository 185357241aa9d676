#include "wordkiln/data/arrow_source.h"

#include <simdjson.h>

#include <algorithm>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/data/arrow_rows.h"
#include "wordkiln/data/generated_source.h"
#include "wordkiln/data/sequences.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/io/skipped_records.h"
#include "wordkiln/io/targets.h"

namespace wordkiln {
namespace {

// A column of bytes promises nothing, and Parquet's readers do not check one of strings.
bool is_utf8(const Record& record) {
  const auto is_valid = [](std::string_view text) { return simdjson::validate_utf8(text); };
  return is_valid(record.text) && is_valid(record.id) &&
         std::ranges::all_of(record.tokens, is_valid) &&
         std::ranges::all_of(record.labels, is_valid) &&
         std::ranges::all_of(record.shares, is_valid, &LabelShare::label);
}

class ArrowReader {
 public:
  ArrowReader(ArrowArrayStream& stream, InputOptions options, std::string name)
      : options_(std::move(options)), rows_(stream, std::move(name)) {}

  void start(Reading reading, const std::string& path) {
    reading_ = reading;
    if (reading != Reading::queries) refuse_replies(options_);
    if (options_.label_from == LabelFrom::first_word ||
        (labels_by_path(options_) && path.empty())) {
      throw UsageError("a table's labels are in its columns; leave out $label_from");
    }
    check_label_options(options_);
    if (labels_by_path(options_) && has_targets(reading))
      label_of_file_ = label_from_path(path, options_.label_from);
    rows_.start();
    fields_ = choose_fields(rows_.names(), options_, reading, rows_.name());
    for (const size_t field : fields_.text) require_readable(field, /*may_be_list=*/true);
    if (fields_.label && !ArrowColumn::is_map(rows_.schema_of(*fields_.label)))
      require_readable(*fields_.label, /*may_be_list=*/true);
    for (const size_t field : fields_.label_columns) {
      require_readable(field);
      column_labels_.push_back(label_of_column(rows_.names()[field], options_));
    }
    if (fields_.id) require_readable(*fields_.id);
    if (fields_.order) require_readable(*fields_.order);
    if (fields_.weight) require_readable(*fields_.weight);
  }

  bool next(Record& record, const Context& context) {
    for (; rows_.advance(); record.clear()) {
      record.line = rows_.number();
      std::string problem = fill(record);
      if (!label_of_file_.empty()) add_label(record, label_of_file_);
      if (problem.empty() && !is_utf8(record)) problem = "this is not UTF-8; convert the column";
      if (problem.empty()) problem = resolve_targets(record, reading_);
      if (problem.empty()) return true;
      if (options_.bad_records == BadRecords::reply) {
        record = {.line = record.line, .error = problem};
        return true;
      }
      if (options_.bad_records != BadRecords::skip)
        throw Error("{}:{}: {}", rows_.name(), record.line, problem);
      skipped_.add("row", record.line, problem);
    }
    skipped_.report(rows_.name(), context.listener());
    return false;
  }

 private:
  void require_readable(size_t field, bool may_be_list = false) const {
    const ArrowSchema& schema = rows_.schema_of(field);
    if (ArrowColumn::can_read(schema) && (may_be_list || schema.format[0] != '+')) return;
    throw Error("{}: the column {} has the Arrow type {}; cast it to strings or numbers",
                rows_.name(), quote(rows_.names()[field]), quote(schema.format));
  }

  // Returns what is wrong with the row, or nothing.
  std::string fill(Record& record) {
    if (rows_.is_null()) return {};
    for (const size_t field : fields_.text) {
      if (rows_.column(field).is_list()) {
        rows_.append_items(field, record.tokens);
      } else {
        add_text(record, rows_.cell(field));
      }
    }
    std::erase(record.tokens, "");
    if (fields_.order) record.order = rows_.cell(*fields_.order);
    if (fields_.id) {
      record.id = rows_.cell(*fields_.id);
      record.id_is_number = !record.id.empty() && rows_.column(*fields_.id).holds_numbers();
    }
    std::string problem;
    if (fields_.weight)
      problem = set_weight(record, rows_.cell(*fields_.weight), /*decimal_comma=*/false);
    for (size_t i = 0; i < column_labels_.size() && problem.empty(); ++i)
      problem = add_label_by_share(record, column_labels_[i], rows_.cell(fields_.label_columns[i]));
    return problem.empty() && fields_.label ? fill_labels(record, *fields_.label) : problem;
  }

  std::string fill_labels(Record& record, size_t field) {
    if (ArrowColumn::is_map(rows_.schema_of(field))) {
      std::string problem;
      rows_.column(field).for_each_entry(rows_.place(),
                                         [&](std::string_view label, std::string_view share) {
                                           if (problem.empty())
                                             problem = add_label_by_share(record, label, share);
                                         });
      return problem;
    }
    const bool by_position = options_.label_from == LabelFrom::positions;
    if (!rows_.column(field).is_list()) {
      if (by_position)
        return add_labels_by_position(record, split_shares(rows_.cell(field)),
                                      label_column_names(options_));
      add_labels(record, rows_.cell(field), options_.label_separator);
      return {};
    }
    std::vector<std::string> items;
    rows_.append_items(field, items);
    if (by_position) {
      return add_labels_by_position(record,
                                    std::vector<std::string_view>(items.begin(), items.end()),
                                    label_column_names(options_));
    }
    for (const std::string& item : items) add_label(record, item);
    return {};
  }

  InputOptions options_;
  ArrowRows rows_;
  Reading reading_ = Reading::corpus;
  Fields fields_;
  std::vector<std::string> column_labels_;
  std::string label_of_file_;
  SkippedRecords skipped_;
};

}  // namespace

Source from_arrow_file(ArrowArrayStream& stream, InputOptions options, const std::string& path) {
  const std::string name = path.empty() ? "the table" : input_name(path);
  const BadRecords bad_records = options.bad_records;
  return std::make_shared<GeneratedSource>(
      name, GeneratedSource::Passes::one,
      [reader = std::make_shared<ArrowReader>(stream, std::move(options), name), path](
          Reading reading, const Context& context) {
        reader->start(reading, path);
        return [reader, &context](Record& record) { return reader->next(record, context); };
      },
      /*size=*/0, bad_records);
}

Source from_arrow(ArrowArrayStream* stream, InputOptions options) {
  if (stream == nullptr || stream->release == nullptr)
    throw UsageError("the Arrow stream is null or has been released");
  const Source rows = from_arrow_file(*stream, options, "");
  return grouped(rows, std::move(options));
}

}  // namespace wordkiln
