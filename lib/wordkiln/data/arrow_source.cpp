#include "wordkiln/data/arrow_source.h"

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <system_error>
#include "wordkiln/base/error.h"
#include "wordkiln/data/arrow_column.h"
#include "wordkiln/data/generated_source.h"
#include "wordkiln/data/sequences.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/targets.h"

namespace wordkiln {
namespace {

template <class Struct>
struct Owned : Struct {
  Owned() : Struct{} {}
  Owned(const Owned&) = delete;
  ~Owned() { reset(); }

  void reset() {
    if (this->release != nullptr) this->release(this);
  }
};

class ArrowReader {
 public:
  ArrowReader(ArrowArrayStream& stream, InputOptions options, std::string name)
      : options_(std::move(options)), name_(std::move(name)) {
    static_cast<ArrowArrayStream&>(stream_) = stream;
    stream.release = nullptr;
  }

  void start(Reading reading) {
    reading_ = reading;
    if (reading != Reading::queries) refuse_replies(options_);
    if (options_.label_from != LabelFrom::field && options_.label_from != LabelFrom::positions) {
      throw UsageError("a table's labels are in its columns; leave out $label_from");
    }
    check(stream_.get_schema(&stream_, &schema_));
    is_table_ = std::string_view(schema_.format) == "+s";
    if (!is_table_) names_ = {"text"};
    for (int64_t i = 0; is_table_ && i < schema_.n_children; ++i) {
      names_.emplace_back(schema_of(i).name != nullptr ? schema_of(i).name : "");
    }
    fields_ = choose_fields(names_, options_, reading, name_);
    for (const size_t field : fields_.text) require_readable(field, /*may_be_list=*/true);
    if (fields_.label && !ArrowColumn::is_map(schema_of(*fields_.label)))
      require_readable(*fields_.label, /*may_be_list=*/true);
    for (const size_t field : fields_.label_columns) {
      require_readable(field);
      column_labels_.push_back(label_of_column(names_[field], options_));
    }
    if (fields_.id) require_readable(*fields_.id);
    if (fields_.order) require_readable(*fields_.order);
    if (fields_.weight) require_readable(*fields_.weight);
  }

  bool next(Record& record, const Context& context) {
    while (advance()) {
      record.line = ++line_;
      std::string problem = fill(record);
      if (problem.empty()) problem = resolve_targets(record, reading_);
      if (problem.empty()) return true;
      if (options_.bad_records != BadRecords::skip) throw Error("{}:{}: {}", name_, line_, problem);
      ++skipped_;
      record.clear();
    }
    if (skipped_ > 0) context.warn(fmt::format("{}: skipped {} bad records", name_, skipped_));
    return false;
  }

 private:
  void check(int status) {
    if (status == 0) return;
    const char* cause = stream_.get_last_error(&stream_);
    throw Error("{} cannot be read: {}", name_,
                cause != nullptr ? printable(cause) : std::generic_category().message(status));
  }

  const ArrowSchema& schema_of(size_t field) const {
    return *(is_table_ ? schema_.children[field] : &schema_);
  }

  void require_readable(size_t field, bool may_be_list = false) const {
    const ArrowSchema& schema = schema_of(field);
    if (ArrowColumn::can_read(schema) && (may_be_list || schema.format[0] != '+')) return;
    throw Error("{}: the column {} has the Arrow type {}; cast it to strings or numbers", name_,
                quote(names_[field]), quote(schema.format));
  }

  bool advance() {
    for (++row_; row_ >= batch_.length; row_ = 0) {
      batch_.reset();
      check(stream_.get_next(&stream_, &batch_));
      if (batch_.release == nullptr) return false;
    }
    return true;
  }

  // A table's offset adds to those of its columns.
  int64_t place() const { return is_table_ ? batch_.offset + row_ : row_; }
  ArrowColumn column(size_t field) const {
    return {schema_of(field), *(is_table_ ? batch_.children[field] : &batch_)};
  }
  std::string_view cell(size_t field) { return column(field).text(place(), scratch_); }

  void append_items(size_t field, std::vector<std::string>& items) {
    const ArrowColumn list = column(field);
    for (auto [at, end] = list.extent(place()); at < end; ++at)
      items.emplace_back(list.items().text(at, scratch_));
  }

  // Returns what is wrong with the row, or nothing.
  std::string fill(Record& record) {
    if (ArrowColumn(schema_, batch_).is_null(row_)) return {};
    for (const size_t field : fields_.text) {
      if (column(field).is_list()) {
        append_items(field, record.tokens);
      } else {
        add_text(record, cell(field));
      }
    }
    std::erase(record.tokens, "");
    if (fields_.order) record.order = cell(*fields_.order);
    if (fields_.id) {
      record.id = cell(*fields_.id);
      record.id_is_number = !record.id.empty() && column(*fields_.id).holds_numbers();
    }
    std::string problem =
        fields_.weight ? set_weight(record, cell(*fields_.weight), /*decimal_comma=*/false) : "";
    for (size_t i = 0; i < column_labels_.size() && problem.empty(); ++i)
      problem = add_label_by_share(record, column_labels_[i], cell(fields_.label_columns[i]));
    return problem.empty() && fields_.label ? fill_labels(record, *fields_.label) : problem;
  }

  std::string fill_labels(Record& record, size_t field) {
    if (ArrowColumn::is_map(schema_of(field))) {
      std::string problem;
      column(field).for_each_entry(place(), [&](std::string_view label, std::string_view share) {
        if (problem.empty()) problem = add_label_by_share(record, label, share);
      });
      return problem;
    }
    const bool by_position = options_.label_from == LabelFrom::positions;
    if (!column(field).is_list()) {
      if (by_position)
        return add_labels_by_position(record, split_shares(cell(field)),
                                      label_column_names(options_));
      add_labels(record, cell(field), options_.label_separator);
      return {};
    }
    std::vector<std::string> items;
    append_items(field, items);
    if (by_position) {
      return add_labels_by_position(record,
                                    std::vector<std::string_view>(items.begin(), items.end()),
                                    label_column_names(options_));
    }
    for (const std::string& item : items) add_label(record, item);
    return {};
  }

  InputOptions options_;
  std::string name_;
  Owned<ArrowArrayStream> stream_;
  Owned<ArrowSchema> schema_;
  Owned<ArrowArray> batch_;
  bool is_table_ = false;
  std::vector<std::string> names_;
  Reading reading_ = Reading::corpus;
  Fields fields_;
  std::vector<std::string> column_labels_;
  int64_t row_ = 0;  // in the batch
  uint64_t line_ = 0;
  uint64_t skipped_ = 0;
  std::string scratch_;
};

}  // namespace

Source from_named_arrow(ArrowArrayStream& stream, InputOptions options, const std::string& name) {
  return std::make_shared<GeneratedSource>(
      name, GeneratedSource::Passes::one,
      [reader = std::make_shared<ArrowReader>(stream, std::move(options), name)](
          Reading reading, const Context& context) {
        reader->start(reading);
        return [reader, &context](Record& record) { return reader->next(record, context); };
      });
}

Source from_arrow(ArrowArrayStream* stream, InputOptions options) {
  if (stream == nullptr || stream->release == nullptr)
    throw UsageError("the Arrow stream is null or has been released");
  const Source rows = from_named_arrow(*stream, options, "the table");
  return grouped(rows, std::move(options));
}

}  // namespace wordkiln
