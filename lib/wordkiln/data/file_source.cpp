#include "wordkiln/data/file_source.h"

#include <algorithm>
#include <optional>

#include "wordkiln/data/parquet_stream.h"
#include "wordkiln/data/sequences.h"
#include "wordkiln/io/parquet.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

class ConcatenatedFiles final : public RecordStream {
 public:
  ConcatenatedFiles(const FileSource& source, Reading reading, const Context& context)
      : source_(source),
        reading_(reading),
        context_(context),
        total_size_(total_size(source.files())) {}

  bool next(Record& record) override {
    while (!current_ || !current_->next(record)) {
      if (next_file_ == source_.files().size()) return false;
      finished_size_ += position();
      open(source_.files()[next_file_++]);
    }
    return true;
  }

  bool idle() override { return current_ && current_->idle(); }
  std::string_view file() const override { return current_ ? current_->file() : ""; }

  std::optional<double> fraction() const override {
    if (!total_size_ || *total_size_ == 0) return std::nullopt;
    return std::min(
        1.0, static_cast<double>(finished_size_ + position()) / static_cast<double>(*total_size_));
  }

 private:
  void open(const std::string& path) {
    const InputOptions& options = source_.options();
    lines_ = nullptr;
    current_.reset();
    current_size_ = total_size({&path, 1}).value_or(0);
    if (is_parquet(path, options)) {
      current_ = std::make_unique<ParquetStream>(path, options, reading_, context_);
      return;
    }
    auto lines = std::make_unique<LineReader>(path, options, context_.listener());
    const LineReader* opened = lines.get();
    current_ = std::make_unique<FileStream>(std::move(lines), options, reading_);
    lines_ = opened;
  }

  uint64_t position() const {
    if (lines_ != nullptr) return lines_->stream().position();
    const double fraction = current_ ? current_->fraction().value_or(0) : 0;
    return static_cast<uint64_t>(fraction * static_cast<double>(current_size_));
  }

  const FileSource& source_;
  Reading reading_;
  Context context_;
  std::optional<uint64_t> total_size_;
  uint64_t finished_size_ = 0;
  size_t next_file_ = 0;
  std::unique_ptr<RecordStream> current_;
  uint64_t current_size_ = 0;
  const LineReader* lines_ = nullptr;  // of `current_`, unless that is Parquet
};

class RawLines final : public RecordSource {
 public:
  explicit RawLines(std::string path) : path_(std::move(path)) {}

  std::unique_ptr<RecordStream> open(Reading /*reading*/, const Context& context) const override {
    return std::make_unique<Stream>(path_, context);
  }
  std::string name() const override { return input_name(path_); }
  bool can_reread() const override { return !is_stream(path_); }

 private:
  struct Stream final : RecordStream {
    Stream(const std::string& path, const Context& context)
        : lines(path, {.encoding = std::string(kRawEncoding)}, context.listener()) {}

    bool next(Record& record) override {
      std::string_view line;
      if (lines.progress().stop_requested()) throw Interrupted("stopped");
      if (!lines.next(line)) return false;
      record.clear();
      record.text.assign(line).append(lines.ending());
      record.line = lines.line_number();
      return true;
    }
    bool idle() override { return lines.idle(); }

    LineReader lines;
  };

  std::string path_;
};

}  // namespace

bool FileStream::next(Record& record) {
  if (reader_.lines().progress().stop_requested())
    throw Interrupted("stopped while reading the input");
  return reader_.next(record);
}

FileSource::FileSource(std::span<const std::string> paths, InputOptions options)
    : files_(expand_inputs(paths, options.label_from, warnings_)), options_(std::move(options)) {}

std::unique_ptr<RecordStream> FileSource::open(Reading reading, const Context& context) const {
  std::call_once(warned_, [&] {
    for (const std::string& warning : warnings_) context.warn(warning);
  });
  return std::make_unique<ConcatenatedFiles>(*this, reading, context);
}

std::string FileSource::name() const {
  if (files_.empty()) return "the input";
  if (files_.size() == 1) return input_name(files_.front());
  const size_t others = files_.size() - 1;
  return fmt::format("{} and {} more file{}", input_name(files_.front()), others,
                     others == 1 ? "" : "s");
}

bool FileSource::can_reread() const {
  return std::none_of(files_.begin(), files_.end(), is_stream);
}

Source from_files(const std::vector<std::string>& paths, InputOptions options) {
  const auto files = std::make_shared<FileSource>(paths, std::move(options));
  return grouped(files, files->options());
}

Source from_raw_lines(const std::string& path) { return std::make_shared<RawLines>(path); }

}  // namespace wordkiln
