// Reads the wanted columns of a Parquet file, a few pages at a time.

#include <arrow/array/array_base.h>
#include <arrow/c/bridge.h>
#include <arrow/compute/cast.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <algorithm>
#include <numeric>

#include "copier.h"

namespace wordkiln {
namespace {

using parquet::arrow::SchemaField;

constexpr int64_t kBufferBytes = 256 << 10;
constexpr int64_t kBatchBytes = 1 << 20;
constexpr int64_t kMostBatchRows = 1024;

template <class T>
T value_of(arrow::Result<T> result) {
  PARQUET_THROW_NOT_OK(result.status());
  return std::move(result).ValueUnsafe();
}

std::unique_ptr<parquet::ParquetFileReader> open_reader(
    std::shared_ptr<arrow::io::RandomAccessFile> file) {
  parquet::ReaderProperties properties(memory_pool());
  properties.enable_buffered_stream();  // or a column of a row group is read whole
  properties.set_buffer_size(kBufferBytes);
  properties.set_page_checksum_verification(true);
  return parquet::ParquetFileReader::Open(std::move(file), properties);
}

using DataType = std::shared_ptr<arrow::DataType>;
using ChangeLeaf = DataType (*)(const DataType&);

// Changes a plain type, or those in a list, a map or a struct.
DataType with_leaves(const DataType& type, ChangeLeaf change) {
  arrow::FieldVector parts = type->fields();
  for (auto& part : parts) part = part->WithType(with_leaves(part->type(), change));
  switch (type->id()) {
    case arrow::Type::STRUCT:
      return arrow::struct_(parts);
    case arrow::Type::LIST:
      return arrow::list(parts[0]);
    case arrow::Type::MAP:
      return std::make_shared<arrow::MapType>(parts[0]);
    default:
      return change(type);
  }
}

// Times are stored in UTC. Spelling them in their zone needs tzdata, which containers often lack.
DataType without_zone(const DataType& type) {
  if (type->id() != arrow::Type::TIMESTAMP) return type;
  return arrow::timestamp(static_cast<const arrow::TimestampType&>(*type).unit());
}

// A type that the library can read, with the same values.
DataType readable(const DataType& type) {
  if (type->id() == arrow::Type::HALF_FLOAT) return arrow::float32();
  return arrow::is_decimal(type->id()) || arrow::is_temporal(type->id()) ? arrow::utf8() : type;
}

void add_leaves(const SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const SchemaField& child : field.children) add_leaves(child, leaves);
}

// Spreads the columns that were read over a table that has a place for every name.
class WantedColumns final : public arrow::RecordBatchReader {
 public:
  using Source = std::pair<size_t, arrow::FieldRef>;  // a place, and what goes there

  WantedColumns(std::unique_ptr<arrow::RecordBatchReader> batches, arrow::FieldVector fields,
                std::vector<Source> sources, uint64_t rows)
      : batches_(std::move(batches)),
        schema_(arrow::schema(std::move(fields))),
        sources_(std::move(sources)),
        rows_left_(rows) {}

  std::shared_ptr<arrow::Schema> schema() const override { return schema_; }

  arrow::Status ReadNext(std::shared_ptr<arrow::RecordBatch>* batch) override {
    try {
      *batch = next();
      return arrow::Status::OK();
    } catch (const std::exception& error) {
      return arrow::Status::IOError(error.what());
    }
  }

 private:
  std::shared_ptr<arrow::RecordBatch> next() {
    const auto read = value_of(batches_->Next());
    if (!read && rows_left_ == 0) return nullptr;
    if (!read || static_cast<uint64_t>(read->num_rows()) > rows_left_)
      throw std::runtime_error("its pages and its footer differ in the number of rows");
    PARQUET_THROW_NOT_OK(read->Validate());
    rows_left_ -= read->num_rows();
    arrow::ArrayVector columns(schema_->num_fields(),
                               std::make_shared<arrow::NullArray>(read->num_rows()));
    for (const auto& [place, path] : sources_) {
      auto& column = columns[place] = value_of(path.GetOneFlattened(*read, memory_pool()));
      for (const ChangeLeaf change : {without_zone, readable}) {
        const DataType type = with_leaves(column->type(), change);
        if (!type->Equals(column->type())) column = value_of(arrow::compute::Cast(*column, type));
      }
    }
    return arrow::RecordBatch::Make(schema_, read->num_rows(), std::move(columns));
  }

  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Source> sources_;
  uint64_t rows_left_;
};

class File final : public ParquetFile {
 public:
  explicit File(const char* path)
      : file_(value_of(arrow::io::ReadableFile::Open(path, memory_pool()))) {
    parquet::ArrowReaderProperties properties(/*use_threads=*/false);
    properties.set_pre_buffer(false);
    reader_ =
        value_of(parquet::arrow::FileReader::Make(memory_pool(), open_reader(file_), properties));
    metadata_ = reader_->parquet_reader()->metadata();
    for (int group = 0; group < metadata_->num_row_groups(); ++group)
      rows_ += metadata_->RowGroup(group)->num_rows();
    for (const SchemaField& field : reader_->manifest().schema_fields) add_column(field, "", {});
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column parent = columns_[i];
      if (parent.field->field->type()->id() != arrow::Type::STRUCT) continue;
      for (const SchemaField& child : parent.field->children)
        add_column(child, names_[i] + '.', parent.path);
    }
  }

  uint64_t rows() const override { return rows_; }
  const std::vector<std::string>& names() const override { return names_; }

  void read(std::span<const size_t> wanted, ArrowArrayStream* stream) override {
    arrow::FieldVector fields;
    for (const std::string& name : names_) fields.push_back(arrow::field(name, arrow::null()));
    std::vector<WantedColumns::Source> sources;
    std::vector<int> leaves;
    for (const size_t place : wanted) {
      const auto& [field, path] = columns_[place];
      fields[place] = arrow::field(names_[place], with_leaves(field->field->type(), readable));
      sources.emplace_back(place, arrow::FieldRef(path));
      add_leaves(*field, leaves);
    }
    std::sort(leaves.begin(), leaves.end());
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
    std::vector<int> groups(metadata_->num_row_groups());
    std::iota(groups.begin(), groups.end(), 0);
    reader_->set_batch_size(batch_rows(leaves));
    PARQUET_THROW_NOT_OK(arrow::ExportRecordBatchReader(
        std::make_shared<WantedColumns>(value_of(reader_->GetRecordBatchReader(groups, leaves)),
                                        std::move(fields), std::move(sources), rows_),
        stream));
  }

  std::unique_ptr<ParquetCopier> copier(std::span<const AddedColumn> added,
                                        Write write) const override {
    return make_copier(open_reader(file_), added, std::move(write));
  }

 private:
  struct Column {
    const SchemaField* field;
    std::vector<arrow::FieldRef> path;
  };

  void add_column(const SchemaField& field, const std::string& prefix,
                  std::vector<arrow::FieldRef> path) {
    names_.push_back(prefix + field.field->name());
    path.emplace_back(field.field->name());
    columns_.push_back({&field, std::move(path)});
  }

  int64_t batch_rows(std::span<const int> leaves) const {
    double bytes = 1;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const auto chunks = metadata_->RowGroup(group);
      for (const int leaf : leaves)
        bytes += static_cast<double>(chunks->ColumnChunk(leaf)->total_uncompressed_size());
    }
    const double rows = kBatchBytes * static_cast<double>(rows_) / std::max(bytes, 1.0);
    return static_cast<int64_t>(std::clamp<double>(rows, 1, kMostBatchRows));
  }

  std::shared_ptr<arrow::io::ReadableFile> file_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  uint64_t rows_ = 0;
  std::vector<std::string> names_;
  std::vector<Column> columns_;  // one for each name
};

}  // namespace
}  // namespace wordkiln

wordkiln::ParquetFile* wordkiln_open_parquet(const char* path) { return new wordkiln::File(path); }
