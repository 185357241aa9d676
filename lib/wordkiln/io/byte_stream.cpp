#include "wordkiln/io/byte_stream.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "wordkiln/base/error.h"
#include "wordkiln/io/decompressor.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

using namespace std::string_view_literals;

constexpr size_t kLongestMagic = 10;

}  // namespace

Compression compression_of(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return Compression::gzip;
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return Compression::xz;
  const bool skippable_frame =
      head.size() > 3 && head.substr(1, 3) == "\x2A\x4D\x18" && (head[0] & 0xF0) == 0x50;
  if (head.starts_with("\x28\xB5\x2F\xFD") || skippable_frame) return Compression::zstd;
  if (head.starts_with("BZh") && head.size() > 4) {
    const std::string_view block = head.substr(4);
    if (block.starts_with("1AY&SY") || block.starts_with("\x17rE8P")) return Compression::bzip2;
  }
  return Compression::none;
}

// Plain bytes bypass libarchive, which would hold back a pipe's first line while it waited for
// enough bytes to tell the compression.
class ByteStream::Source {
 public:
  Source(Descriptor file, std::string name, PipeOptions pipe)
      : file_(std::move(file)),
        name_(std::move(name)),
        progress_(pipe.progress),
        regular_(file_.is_regular()) {
    read_head();
    if (regular_ || pipe.may_be_compressed) compression_ = compression_of(head_);
    read_ = decompressed([this](std::span<char> buffer) { return read_file(buffer); }, compression_,
                         name_);
  }

  size_t read(std::span<char> buffer) { return read_(buffer); }

  bool would_block() const { return !regular_ && !at_end_ && head_.empty() && !arrives_within(0); }

  bool is_pipe() const { return !regular_; }
  Compression compression() const { return compression_; }
  uint64_t position() const { return position_; }

 private:
  bool arrives_within(int milliseconds) const {
    pollfd request{file_.number(), POLLIN, 0};
    const int ready = poll(&request, 1, milliseconds);
    return ready > 0 || (ready < 0 && errno != EINTR);
  }

  void wait_for_pipe() const {
    constexpr int kPollMilliseconds = 100;
    while (!arrives_within(kPollMilliseconds)) {
      if (progress_ != nullptr && progress_->stop_requested()) {
        throw Interrupted("{}: interrupted while waiting for input", name_);
      }
    }
  }

  void read_head() {
    std::string head;
    while (head.size() < kLongestMagic && head.find_first_of("\r\n") == std::string::npos) {
      char bytes[kLongestMagic];
      const size_t size = read_file({bytes, kLongestMagic - head.size()});
      if (size == 0) break;
      head.append(bytes, size);
    }
    head_ = head;
  }

  size_t read_file(std::span<char> buffer) {
    if (!head_.empty()) {
      const size_t size = head_.copy(buffer.data(), buffer.size());
      head_.erase(0, size);
      return size;
    }
    while (!at_end_) {
      if (!regular_) wait_for_pipe();
      const ssize_t size = ::read(file_.number(), buffer.data(), buffer.size());
      if (size >= 0) {
        position_ += size;
        at_end_ = size == 0;
        return size;
      }
      if (errno != EINTR && errno != EAGAIN)
        throw Error("{}: cannot read: {}", name_, system_message());
    }
    return 0;
  }

  Descriptor file_;
  std::string name_;
  const Progress* progress_;
  bool regular_;
  bool at_end_ = false;
  std::string head_;  // read to tell the compression, and not yet handed on
  uint64_t position_ = 0;
  Compression compression_ = Compression::none;
  ReadBytes read_;
};

ByteStream::ByteStream(const std::string& path, PipeOptions pipe)
    : ByteStream(Descriptor::open_input(path), input_name(path), pipe) {}

ByteStream::ByteStream(Descriptor file, std::string name, PipeOptions pipe)
    : source_(std::make_unique<Source>(std::move(file), std::move(name), pipe)) {}

ByteStream::~ByteStream() = default;

size_t ByteStream::read(std::span<char> buffer) { return source_->read(buffer); }
bool ByteStream::would_block() const { return source_->would_block(); }
bool ByteStream::is_pipe() const { return source_->is_pipe(); }
Compression ByteStream::compression() const { return source_->compression(); }
uint64_t ByteStream::position() const { return source_->position(); }

}  // namespace wordkiln
