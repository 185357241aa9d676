#include "wordkiln/filter/shard.h"

#include <algorithm>
#include <deque>

#include "wordkiln/base/strings.h"
#include "wordkiln/data/file_source.h"
#include "wordkiln/data/parquet_stream.h"
#include "wordkiln/io/parquet.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

// Text, CSV or JSON, whose records are copied byte for byte.
class TextShard final : public FileShard {
 public:
  TextShard(const std::string& input, std::span<const std::string> outputs, Annotations annotations,
            const FilterOptions& options, const Context& context)
      : stream_(std::make_unique<LineReader>(input, options.reading, context.listener(),
                                             /*keeps_original=*/true),
                options.reading, Reading::queries),
        copier_(reader_, outputs, options.reading.encoding) {
    if (reader_.format() == InputFormat::sparse) {
      throw Error("{}: this is sparse data; filter takes text, CSV, JSON or Parquet",
                  reader_.lines().name());
    }
    std::vector<std::string> headers(annotations.size());
    for (size_t i = 0; i < annotations.size() && options.annotate; ++i)
      headers[i] = annotators_.emplace_back(reader_, annotations[i], options.annotate_in).header();
    copier_.start(headers, annotators_.empty() ? 0 : annotators_.back().end_of_header());
  }

  RecordStream& records() override { return stream_; }
  uint64_t bytes_read() const override { return reader_.lines().stream().position(); }
  uint64_t bad_records() const override { return reader_.lines().skipped(); }

  void hold(const Record& record, Held& held) override {
    held.slot = annotators_.empty() ? Annotator::Slot{reader_.raw().size()}
                                    : annotators_.back().find_slot(record);
    copier_.copy_last(held.slot.offset, held.copy);
  }
  void prepare(size_t output, Held& held) const override {
    if (!annotators_.empty())
      held.insertion = annotators_[output].annotation(held.slot, held.cells);
  }
  void write(size_t output, const Held& held) override {
    copier_.write(output, held.copy, held.insertion);
  }
  void commit(size_t output, bool more_follows) override { copier_.commit(output, more_follows); }

 private:
  FileStream stream_;
  const RecordReader& reader_ = stream_.reader();
  RecordCopier copier_;
  std::vector<Annotator> annotators_;
};

// Only the text is decoded for scoring. The other columns are read where a row is to be written.
class ParquetShard final : public FileShard {
 public:
  ParquetShard(const std::string& input, std::span<const std::string> outputs,
               Annotations annotations, const FilterOptions& options, const Context& context)
      : input_(input),
        size_(total_size({&input, 1}).value_or(0)),
        stream_(input, options.reading, Reading::queries, context) {
    if (!options.annotate_in.empty())
      throw Error("{}: Parquet gets new columns; leave out $annotate_in", stream_.file());
    const ParquetFile& table = stream_.table();
    for (const AddedColumn& column : columns_of(annotations.back())) {
      if (std::ranges::any_of(table.names(), [&](const std::string& name) {
            return ascii_lower(name) == ascii_lower(column.name);  // as SQL compares them
          }))
        throw Error("{}: {}", stream_.file(), name_is_taken("column", column.name));
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const auto write = [&file = files_.emplace_back(outputs[i]),
                          &context](std::string_view bytes) {
        context.check_stop();
        file.write(bytes);
      };
      blaming_parquet(input_,
                      [&] { copiers_.push_back(table.copier(columns_of(annotations[i]), write)); });
    }
  }

  RecordStream& records() override { return stream_; }
  uint64_t bytes_read() const override {
    return static_cast<uint64_t>(stream_.fraction().value_or(0) * static_cast<double>(size_));
  }
  uint64_t bad_records() const override { return stream_.table().rows() - records_; }

  void hold(const Record& record, Held& held) override {
    held.row = record.line - 1;
    ++records_;
  }
  void write(size_t output, const Held& held) override {
    blaming_parquet(input_, [&] { copiers_[output]->add(held.row, held.cells); });
  }
  void commit(size_t output, bool /*more_follows*/) override {
    blaming_parquet(input_, [&] { copiers_[output]->finish(); });
    files_[output].commit();
  }

 private:
  std::string input_;
  uint64_t size_;
  ParquetStream stream_;
  uint64_t records_ = 0;
  std::deque<OutputFile> files_;
  std::vector<std::unique_ptr<ParquetCopier>> copiers_;
};

}  // namespace

std::unique_ptr<FileShard> FileShard::open(const std::string& input,
                                           std::span<const std::string> outputs,
                                           Annotations annotations, const FilterOptions& options,
                                           const Context& context) {
  if (is_parquet(input, options.reading))
    return std::make_unique<ParquetShard>(input, outputs, annotations, options, context);
  return std::make_unique<TextShard>(input, outputs, annotations, options, context);
}

}  // namespace wordkiln
