#include "wordkiln/data/file_source.h"

#include <algorithm>
#include <optional>

#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

class ConcatenatedFiles final : public RecordStream {
 public:
  ConcatenatedFiles(const FileSource& source, Reading reading, Progress& progress)
      : source_(source),
        reading_(reading),
        progress_(progress),
        total_size_(total_size(source.files())) {}

  bool next(Record& record) override {
    while (!current_ || !current_->next(record)) {
      if (next_file_ == source_.files().size()) return false;
      finished_size_ += position();
      current_.emplace(
          std::make_unique<LineReader>(source_.files()[next_file_++], source_.options(), progress_),
          source_.options(), reading_);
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
  uint64_t position() const {
    return current_ ? current_->reader().lines().stream().position() : 0;
  }

  const FileSource& source_;
  Reading reading_;
  Progress& progress_;
  std::optional<uint64_t> total_size_;
  uint64_t finished_size_ = 0;
  size_t next_file_ = 0;
  std::optional<FileStream> current_;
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
  return std::make_unique<ConcatenatedFiles>(*this, reading, context.listener());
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
  return std::make_shared<FileSource>(paths, std::move(options));
}

Source from_raw_lines(const std::string& path) { return std::make_shared<RawLines>(path); }

}  // namespace wordkiln
