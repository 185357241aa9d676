#include "wordkiln/data/parquet_stream.h"

#include <numeric>

#include "wordkiln/data/arrow_rows.h"
#include "wordkiln/data/arrow_source.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/parquet.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

std::vector<size_t> columns_in(const Fields& fields) {
  std::vector<size_t> columns = fields.text;
  columns.insert(columns.end(), fields.label_columns.begin(), fields.label_columns.end());
  for (const std::optional<size_t>& field :
       {fields.label, fields.id, fields.weight, fields.order}) {
    if (field) columns.push_back(*field);
  }
  return columns;
}

}  // namespace

ParquetStream::ParquetStream(const std::string& path, InputOptions options, Reading reading,
                             const Context& context)
    : name_(input_name(path)), table_(open_parquet(path)) {
  check_label_options(options);
  const auto columns = columns_in(choose_fields(table_->names(), options, reading, name_));
  ArrowArrayStream stream{};
  blaming_parquet(path, [&] { table_->read(columns, &stream); });
  source_ = from_arrow_file(stream, std::move(options), path);
  records_ = source_->open(reading, context);
}

bool ParquetStream::next(Record& record) {
  if (!records_->next(record)) return false;
  row_ = record.line;
  return true;
}

std::optional<double> ParquetStream::fraction() const {
  return row_ >= table_->rows() ? 1
                                : static_cast<double>(row_) / static_cast<double>(table_->rows());
}

std::vector<std::vector<std::string>> parquet_cells(const std::string& path, size_t most) {
  const auto file = open_parquet(path);
  std::vector<size_t> columns(file->names().size());
  std::iota(columns.begin(), columns.end(), 0);
  ArrowArrayStream stream{};
  blaming_parquet(path, [&] { file->read(columns, &stream); });
  ArrowRows rows(stream, input_name(path));
  rows.start();
  std::vector<std::vector<std::string>> table{rows.names()};
  while (table.size() <= most && rows.advance()) {
    std::vector<std::string>& cells = table.emplace_back(columns.size());
    for (const size_t column : columns) {
      if (ArrowColumn::can_read(rows.schema_of(column)) && !rows.column(column).is_list())
        cells[column] = rows.cell(column);
    }
  }
  return table;
}

}  // namespace wordkiln
