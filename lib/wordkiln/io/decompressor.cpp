#include "wordkiln/io/decompressor.h"

#include <archive.h>
#include <zlib.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <new>
#include <vector>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr size_t kBlockBytes = size_t{1} << 17;

Error damaged(const std::string& name, const char* detail) {
  return Error("{}: the compressed data is truncated or damaged ({}); copy the file again", name,
               detail != nullptr ? detail : "it ends early");
}

// gzip goes to zlib itself, because libarchive does not check its CRC.
class GzipReader {
 public:
  GzipReader(ReadBytes compressed, std::string name)
      : compressed_(std::move(compressed)), name_(std::move(name)) {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  GzipReader(const GzipReader&) = delete;
  GzipReader& operator=(const GzipReader&) = delete;
  ~GzipReader() { inflateEnd(&stream_); }

  size_t read(std::span<char> buffer) {
    const auto room = static_cast<uInt>(std::min(buffer.size(), kBlockBytes));
    stream_.next_out = reinterpret_cast<Bytef*>(buffer.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      const int status = inflate(&stream_, Z_NO_FLUSH);
      if (status == Z_STREAM_END) {
        inflateReset(&stream_);
      } else if (status == Z_BUF_ERROR) {
        if (!refill()) break;
      } else if (status != Z_OK) {
        throw damaged(name_, stream_.msg);
      }
    }
    return room - stream_.avail_out;
  }

 private:
  // False at the end, which must fall between two members.
  bool refill() {
    stream_.next_in = reinterpret_cast<Bytef*>(block_.data());
    stream_.avail_in = compressed_(block_);
    if (stream_.avail_in == 0 && stream_.total_in > 0) throw damaged(name_, nullptr);
    return stream_.avail_in > 0;
  }

  ReadBytes compressed_;
  std::string name_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  z_stream stream_{};
};

class ArchiveReader {
 public:
  ArchiveReader(ReadBytes compressed, std::string name)
      : compressed_(std::move(compressed)), name_(std::move(name)) {
    archive* reader = archive_.get();
    archive_read_support_filter_zstd(reader);
    archive_read_support_filter_xz(reader);
    archive_read_support_filter_bzip2(reader);
    archive_read_support_format_raw(reader);
    archive_read_support_format_empty(reader);
    if (archive_read_open(reader, this, nullptr, supply, nullptr) != ARCHIVE_OK ||
        archive_filter_code(reader, 0) == ARCHIVE_FILTER_NONE) {
      fail();
    }
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(reader, &entry);
    if (status == ARCHIVE_EOF) {
      close();
    } else if (status != ARCHIVE_OK) {
      fail();
    }
  }

  size_t read(std::span<char> buffer) {
    if (!archive_) return 0;
    const la_ssize_t size = archive_read_data(archive_.get(), buffer.data(), buffer.size());
    if (size < 0) fail();
    if (size == 0) close();
    return size;
  }

 private:
  // No exception may pass through libarchive.
  static la_ssize_t supply(archive* /*reader*/, void* owner, const void** block) {
    auto& self = *static_cast<ArchiveReader*>(owner);
    *block = self.block_.data();
    try {
      const auto size = static_cast<la_ssize_t>(self.compressed_(self.block_));
      self.supplied_ += size;
      return size;
    } catch (...) {
      self.supply_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  // libarchive stops quietly at a later member whose header is cut.
  void close() {
    if (supply_failure_ || archive_filter_bytes(archive_.get(), -1) < supplied_) fail();
    archive_.reset();
  }

  [[noreturn]] void fail() const {
    if (supply_failure_) std::rethrow_exception(supply_failure_);
    throw damaged(name_, archive_error_string(archive_.get()));
  }

  ReadBytes compressed_;
  std::string name_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  la_int64_t supplied_ = 0;
  std::exception_ptr supply_failure_;
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
};

template <class Reader>
ReadBytes read_through(ReadBytes compressed, const std::string& name) {
  return [reader = std::make_shared<Reader>(std::move(compressed), name)](std::span<char> buffer) {
    return reader->read(buffer);
  };
}

}  // namespace

ReadBytes decompressed(ReadBytes compressed, Compression compression, const std::string& name) {
  if (compression == Compression::none) return compressed;
  if (compression == Compression::gzip)
    return read_through<GzipReader>(std::move(compressed), name);
  return read_through<ArchiveReader>(std::move(compressed), name);
}

}  // namespace wordkiln
