#pragma once

#include <memory>
#include <string>
#include <vector>

#include "wordkiln/data/source.h"
#include "wordkiln/io/parquet_file.h"

namespace wordkiln {

// The records of one Parquet file. A record's `line` is its row, from 1.
class ParquetStream final : public RecordStream {
 public:
  ParquetStream(const std::string& path, InputOptions options, Reading reading,
                const Context& context);

  bool next(Record& record) override;
  std::optional<double> fraction() const override;
  std::string_view file() const override { return name_; }

  const ParquetFile& table() const { return *table_; }

 private:
  std::string name_;
  std::unique_ptr<ParquetFile> table_;
  Source source_;
  std::unique_ptr<RecordStream> records_;
  uint64_t row_ = 0;
};

// The columns' names, then up to `most` rows, as text. A cell that is no plain value is empty.
std::vector<std::vector<std::string>> parquet_cells(const std::string& path, size_t most);

}  // namespace wordkiln
