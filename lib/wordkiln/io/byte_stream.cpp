#include "wordkiln/io/byte_stream.h"

#include <archive.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

using namespace std::string_view_literals;

constexpr size_t kLongestMagic = 10;
constexpr size_t kBlockBytes = size_t{1} << 17;

}  // namespace

Compression compression_of(std::string_view head) {
  if (head.starts_with("\x1F\x8B")) return Compression::gzip;
  if (head.starts_with("\xFD\x37zXZ\0"sv)) return Compression::xz;
  // The second is the skippable frame that pzstd begins with.
  if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18")) {
    return Compression::zstd;
  }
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
  Source(Descriptor file, std::string name)
      : file_(std::move(file)), name_(std::move(name)), regular_(file_.is_regular()) {
    read_head();
    compression_ = compression_of(head_);
    if (compression_ != Compression::none) open_archive();
  }

  size_t read(std::span<char> buffer) {
    if (compression_ == Compression::none) return checked(read_file(buffer));
    if (!archive_) return 0;
    const la_ssize_t size = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (size < 0) throw damaged();
    if (size == 0) close_archive();
    return size;
  }

  bool would_block() const {
    if (regular_ || at_end_ || !head_.empty()) return false;
    pollfd request{file_.number(), POLLIN, 0};
    return poll(&request, 1, 0) == 0;
  }

  Compression compression() const { return compression_; }
  uint64_t position() const { return position_; }

 private:
  void read_head() {
    std::string head;
    while (head.size() < kLongestMagic && head.find_first_of("\r\n") == std::string::npos) {
      char bytes[kLongestMagic];
      const size_t size = checked(read_file({bytes, kLongestMagic - head.size()}));
      if (size == 0) break;
      head.append(bytes, size);
    }
    head_ = head;
  }

  // Returns -1 and sets errno on failure, since libarchive calls it too.
  ssize_t read_file(std::span<char> buffer) {
    if (!head_.empty()) {
      const size_t size = head_.copy(buffer.data(), buffer.size());
      head_.erase(0, size);
      return static_cast<ssize_t>(size);
    }
    while (!at_end_) {
      const ssize_t size = ::read(file_.number(), buffer.data(), buffer.size());
      if (size > 0) position_ += size;
      at_end_ = size == 0;
      if (size >= 0 || (errno != EINTR && errno != EAGAIN)) return size;
      pollfd request{file_.number(), POLLIN, 0};
      poll(&request, 1, -1);
    }
    return 0;
  }

  size_t checked(ssize_t size) const {
    if (size < 0) throw Error("{}: cannot read: {}", name_, system_message());
    return size;
  }

  static la_ssize_t supply(archive* reader, void* source, const void** block) {
    auto& self = *static_cast<Source*>(source);
    *block = self.block_.data();
    const ssize_t size = self.read_file(self.block_);
    if (size < 0) archive_set_error(reader, errno, "%s", system_message().c_str());
    return size;
  }

  void open_archive() {
    block_.resize(kBlockBytes);
    archive_.reset(archive_read_new());
    archive* reader = archive_.get();
    archive_read_support_filter_gzip(reader);
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_open(reader, this, nullptr, supply, nullptr) != ARCHIVE_OK ||
        archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE) {
      throw damaged();
    }
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) return close_archive();
    if (status != ARCHIVE_OK) throw damaged();
  }

  // libarchive stops quietly at a later member whose header is cut.
  void close_archive() {
    if (static_cast<uint64_t>(archive_filter_bytes(archive_.get(), -1)) < position_) {
      throw damaged();
    }
    archive_.reset();
  }

  Error damaged() const {
    const char* detail = archive_error_string(archive_.get());
    return Error("{}: the compressed data is truncated or damaged ({}); copy the file again", name_,
                 detail != nullptr ? detail : "incomplete header");
  }

  Descriptor file_;
  std::string name_;
  bool regular_;
  bool at_end_ = false;
  std::string head_;  // read to tell the compression, and not yet handed on
  uint64_t position_ = 0;
  Compression compression_ = Compression::none;
  std::vector<char> block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_read_free};
};

ByteStream::ByteStream(const std::string& path)
    : ByteStream(Descriptor::open_input(path), input_name(path)) {}

ByteStream::ByteStream(Descriptor file, std::string name)
    : source_(std::make_unique<Source>(std::move(file), std::move(name))) {}

ByteStream::~ByteStream() = default;

size_t ByteStream::read(std::span<char> buffer) { return source_->read(buffer); }
bool ByteStream::would_block() const { return source_->would_block(); }
Compression ByteStream::compression() const { return source_->compression(); }
uint64_t ByteStream::position() const { return source_->position(); }

}  // namespace wordkiln
