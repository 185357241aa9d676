#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/data/source.h"
#include "wordkiln/io/line_reader.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {

// The records of one file.
class FileStream final : public RecordStream {
 public:
  // `lines` may have been peeked at, but not read.
  FileStream(std::unique_ptr<LineReader> lines, const InputOptions& options, Reading reading)
      : reader_(std::move(lines), options, reading) {}

  bool next(Record& record) override;
  bool idle() override { return reader_.idle(); }
  std::string_view file() const override { return reader_.lines().name(); }
  uint64_t text_lines() const override {
    return reader_.format() == InputFormat::text ? reader_.lines().line_number() : 0;
  }
  const RecordReader& reader() const { return reader_; }

 private:
  RecordReader reader_;
};

class FileSource final : public RecordSource {
 public:
  FileSource(std::span<const std::string> paths, InputOptions options);

  std::unique_ptr<RecordStream> open(Reading reading, const Context& context) const override;
  std::string name() const override;
  bool can_reread() const override;

  // With each folder replaced by its files.
  const std::vector<std::string>& files() const { return files_; }
  const InputOptions& options() const { return options_; }

 private:
  std::vector<std::string> warnings_;  // for whoever opens it first
  mutable std::once_flag warned_;
  std::vector<std::string> files_;
  InputOptions options_;
};

}  // namespace wordkiln
