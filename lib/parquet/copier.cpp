// Copies rows as Parquet's own levels and values, a column at a time. Going through Arrow's types
// would change some of the schema, such as Spark's timestamps, and would hold a row group in
// memory.

#include "copier.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/util/base64.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/column_reader.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace wordkiln {
namespace {

using parquet::schema::GroupNode;
using Rows = std::span<const uint64_t>;

constexpr size_t kBatchLevels = 1024;
constexpr size_t kMostGroupRows = size_t{1} << 22;  // their numbers wait in memory
constexpr int64_t kValuesBetweenPageChecks = 64;    // Arrow's 1,024 documents make a huge page

class Sink final : public arrow::io::OutputStream {
 public:
  explicit Sink(ParquetFile::Write write) : write_(std::move(write)) {}

  using OutputStream::Write;
  arrow::Status Write(const void* data, int64_t size) override {
    if (write_) write_({static_cast<const char*>(data), static_cast<size_t>(size)});
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

  void disconnect() { write_ = nullptr; }

 private:
  ParquetFile::Write write_;
  int64_t position_ = 0;
};

// Copies `rows` from a column chunk whose first row is `row`.
template <class Type>
void copy_typed(parquet::ColumnReader& from, uint64_t row, Rows rows, parquet::ColumnWriter& to) {
  auto& reader = static_cast<parquet::TypedColumnReader<Type>&>(from);
  const int16_t present = from.descr()->max_definition_level();
  // Levels that a column does not store stay 0.
  std::array<int16_t, kBatchLevels> definitions{};
  std::array<int16_t, kBatchLevels> repetitions{};
  std::array<typename Type::c_type, kBatchLevels> values{};
  for (bool is_wanted = false; is_wanted || !rows.empty();) {
    int64_t values_read = 0;
    const int64_t levels = reader.ReadBatch(kBatchLevels, definitions.data(), repetitions.data(),
                                            values.data(), &values_read);
    if (levels == 0) break;
    int64_t kept_levels = 0;
    for (int64_t level = 0, value = 0, kept_values = 0; level < levels; ++level) {
      if (repetitions[level] == 0) {
        is_wanted = !rows.empty() && rows.front() == row;
        if (is_wanted) rows = rows.subspan(1);
        ++row;
      }
      if (definitions[level] == present) {
        if (is_wanted) values[kept_values++] = values[value];
        ++value;
      }
      if (!is_wanted) continue;
      definitions[kept_levels] = definitions[level];
      repetitions[kept_levels++] = repetitions[level];
    }
    if (kept_levels == 0) continue;
    static_cast<parquet::TypedColumnWriter<Type>&>(to).WriteBatch(
        kept_levels, definitions.data(), repetitions.data(), values.data());
  }
  if (!rows.empty()) throw std::runtime_error("a column has fewer rows than the footer says");
}

auto copier_for(parquet::Type::type type) {
  switch (type) {
    case parquet::Type::BOOLEAN:
      return &copy_typed<parquet::BooleanType>;
    case parquet::Type::INT32:
      return &copy_typed<parquet::Int32Type>;
    case parquet::Type::INT64:
      return &copy_typed<parquet::Int64Type>;
    case parquet::Type::INT96:
      return &copy_typed<parquet::Int96Type>;
    case parquet::Type::FLOAT:
      return &copy_typed<parquet::FloatType>;
    case parquet::Type::DOUBLE:
      return &copy_typed<parquet::DoubleType>;
    case parquet::Type::BYTE_ARRAY:
      return &copy_typed<parquet::ByteArrayType>;
    case parquet::Type::FIXED_LEN_BYTE_ARRAY:
      return &copy_typed<parquet::FLBAType>;
    default:
      throw std::runtime_error("a column's type is unknown");
  }
}

std::shared_ptr<GroupNode> schema_with(const GroupNode& root, std::span<const AddedColumn> added) {
  parquet::schema::NodeVector fields;
  for (int i = 0; i < root.field_count(); ++i) fields.push_back(root.field(i));
  for (const auto& [name, is_text] : added) {
    fields.push_back(parquet::schema::PrimitiveNode::Make(
        name, parquet::Repetition::OPTIONAL,
        is_text ? parquet::LogicalType::String() : parquet::LogicalType::None(),
        is_text ? parquet::Type::BYTE_ARRAY : parquet::Type::FLOAT));
  }
  return std::static_pointer_cast<GroupNode>(
      GroupNode::Make(root.name(), parquet::Repetition::REQUIRED, fields));
}

arrow::Result<std::string> arrow_schema_with(const std::string& stored,
                                             std::span<const AddedColumn> added) {
  ARROW_ASSIGN_OR_RAISE(std::string bytes, arrow::util::base64_decode(stored));
  arrow::io::BufferReader input(arrow::Buffer::FromString(std::move(bytes)));
  arrow::ipc::DictionaryMemo dictionaries;
  ARROW_ASSIGN_OR_RAISE(auto schema, arrow::ipc::ReadSchema(&input, &dictionaries));
  for (const auto& [name, is_text] : added) {
    const auto field = arrow::field(name, is_text ? arrow::utf8() : arrow::float32());
    ARROW_ASSIGN_OR_RAISE(schema, schema->AddField(schema->num_fields(), field));
  }
  ARROW_ASSIGN_OR_RAISE(const auto encoded, arrow::ipc::SerializeSchema(*schema, memory_pool()));
  return arrow::util::base64_encode(std::string_view(*encoded));
}

// Writers store their own form of the schema too, and their readers prefer it. Arrow's is extended.
// Spark's and Avro's would hide the new columns, and those readers can do without.
std::shared_ptr<const arrow::KeyValueMetadata> metadata_with(
    const std::shared_ptr<const arrow::KeyValueMetadata>& old, std::span<const AddedColumn> added) {
  if (!old || added.empty()) return old;
  const auto metadata = std::make_shared<arrow::KeyValueMetadata>();
  for (int64_t i = 0; i < old->size(); ++i) {
    const std::string& key = old->key(i);
    if (key == "org.apache.spark.sql.parquet.row.metadata" || key == "parquet.avro.schema")
      continue;
    std::string value = old->value(i);
    if (key == "ARROW:schema") {
      PARQUET_ASSIGN_OR_THROW(value, arrow_schema_with(value, added));
    }
    metadata->Append(key, std::move(value));
  }
  return metadata;
}

std::shared_ptr<parquet::WriterProperties> properties_like(const parquet::FileMetaData& input) {
  parquet::WriterProperties::Builder builder;
  builder.memory_pool(memory_pool())->version(input.version());
  builder.write_batch_size(kValuesBetweenPageChecks);
  if (input.num_row_groups() == 0) return builder.build();
  const auto group = input.RowGroup(0);
  builder.compression(group->ColumnChunk(0)->compression());  // for the added columns
  for (int column = 0; column < input.num_columns(); ++column) {
    const auto chunk = group->ColumnChunk(column);
    builder.compression(chunk->path_in_schema(), chunk->compression());
    if (!chunk->has_dictionary_page()) builder.disable_dictionary(chunk->path_in_schema());
  }
  return builder.build();
}

// An added column's cells in the row group that is being gathered.
class AddedValues {
 public:
  void add(const AddedCell& cell) {
    const auto* number = std::get_if<float>(&cell);
    const auto* text = std::get_if<std::string_view>(&cell);
    const bool is_number = number != nullptr && !std::isnan(*number);
    definitions_.push_back(is_number || text != nullptr ? 1 : 0);
    if (is_number) numbers_.push_back(*number);
    if (text != nullptr) texts_.emplace_back(*text);
  }

  void write(parquet::ColumnWriter& to) const {
    const auto rows = static_cast<int64_t>(definitions_.size());
    if (to.type() == parquet::Type::FLOAT) {
      static_cast<parquet::FloatWriter&>(to).WriteBatch(rows, definitions_.data(), nullptr,
                                                        numbers_.data());
    } else {
      static_cast<parquet::ByteArrayWriter&>(to).WriteBatch(rows, definitions_.data(), nullptr,
                                                            texts_.data());
    }
  }

 private:
  std::vector<int16_t> definitions_;
  std::vector<float> numbers_;
  std::vector<parquet::ByteArray> texts_;
};

class Copier final : public ParquetCopier {
 public:
  Copier(std::unique_ptr<parquet::ParquetFileReader> reader, std::span<const AddedColumn> added,
         ParquetFile::Write write)
      : reader_(std::move(reader)),
        input_(reader_->metadata()),
        sink_(std::make_shared<Sink>(std::move(write))),
        added_(added.size()) {
    for (int group = 0; group < input_->num_row_groups(); ++group)
      starts_.push_back(starts_.back() + input_->RowGroup(group)->num_rows());
    const auto properties = properties_like(*input_);
    const auto metadata = metadata_with(input_->key_value_metadata(), added);
    schema_ = schema_with(*input_->schema()->group_node(), added);
    writer_ = parquet::ParquetFileWriter::Open(sink_, schema_, properties, metadata);
  }
  // The writer's own destructor would add a footer, and make an unfinished stream look whole.
  ~Copier() override { sink_->disconnect(); }

  void add(uint64_t row, std::span<const AddedCell> cells) override {
    if (!rows_.empty() && is_full_before(row)) write_group();
    rows_.push_back(row);
    for (size_t i = 0; i < cells.size(); ++i) added_[i].add(cells[i]);
  }

  void finish() override {
    if (!rows_.empty()) write_group();
    writer_->Close();
  }

 private:
  size_t group_of(uint64_t row) const {
    return std::upper_bound(starts_.begin(), starts_.end(), row) - starts_.begin() - 1;
  }

  // What little is left of several row groups becomes one, of about the input's size.
  bool is_full_before(uint64_t row) const {
    const size_t group = group_of(rows_.back());
    return rows_.size() == kMostGroupRows ||
           (row >= starts_[group + 1] && 2 * rows_.size() >= starts_[group + 1] - starts_[group]);
  }

  void write_group() {
    parquet::RowGroupWriter& output = *writer_->AppendRowGroup();
    for (int column = 0; column < input_->num_columns(); ++column)
      copy_column(column, *output.NextColumn());
    for (AddedValues& values : added_) {
      values.write(*output.NextColumn());
      values = {};
    }
    output.Close();
    rows_.clear();
  }

  void copy_column(int column, parquet::ColumnWriter& to) {
    for (auto begin = rows_.begin(); begin != rows_.end();) {
      const size_t group = group_of(*begin);
      const auto end = std::lower_bound(begin, rows_.end(), starts_[group + 1]);
      const auto chunks = reader_->RowGroup(static_cast<int>(group));
      copier_for(to.type())(*chunks->Column(column), starts_[group], Rows(begin, end), to);
      begin = end;
    }
  }

  std::unique_ptr<parquet::ParquetFileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> input_;
  std::vector<uint64_t> starts_{0};  // each row group's first row, and then the number of rows
  std::shared_ptr<Sink> sink_;
  std::shared_ptr<GroupNode> schema_;
  std::unique_ptr<parquet::ParquetFileWriter> writer_;
  std::vector<uint64_t> rows_;  // of the next row group
  std::vector<AddedValues> added_;
};

}  // namespace

std::unique_ptr<ParquetCopier> make_copier(std::unique_ptr<parquet::ParquetFileReader> reader,
                                           std::span<const AddedColumn> added,
                                           ParquetFile::Write write) {
  return std::make_unique<Copier>(std::move(reader), added, std::move(write));
}

}  // namespace wordkiln
