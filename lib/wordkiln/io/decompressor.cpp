#include "wordkiln/io/decompressor.h"

#include <archive.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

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

// A codec's `step` decodes some of `in` into `out`, shortens both, and says whether a member ended.

// gzip goes to zlib itself, because libarchive does not check its CRC.
class Gzip {
 public:
  Gzip() {
    constexpr int kGzipWrapper = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipWrapper) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  bool step(std::span<char>& in, std::span<char>& out, const std::string& name) {
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = out.size();
    const int status = inflate(&stream_, Z_NO_FLUSH);
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (status == Z_OK || status == Z_BUF_ERROR) return false;
    if (status != Z_STREAM_END) throw damaged(name, stream_.msg);
    inflateReset(&stream_);
    return true;
  }

 private:
  z_stream stream_{};
};

// zstd goes to its own library, because libarchive refuses the windows of `zstd --long`.
class Zstd {
 public:
  Zstd() {
    if (!context_) throw std::bad_alloc();
    ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }

  bool step(std::span<char>& in, std::span<char>& out, const std::string& name) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
      throw Error("{}: its zstd window of up to 2 GiB does not fit in memory; raise `ulimit -v`",
                  name);
    }
    if (ZSTD_isError(status) != 0) throw damaged(name, ZSTD_getErrorName(status));
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
    return status == 0;
  }

 private:
  std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

// Tapes, tar and object stores fill a file's last block with zeros.
bool is_padding(char byte) { return byte == '\0'; }

template <class Codec>
class MemberReader {
 public:
  MemberReader(ReadBytes compressed, std::string name)
      : compressed_(std::move(compressed)), name_(std::move(name)) {}

  size_t read(std::span<char> buffer) {
    const size_t room = std::min(buffer.size(), kBlockBytes);
    for (std::span<char> out = buffer.first(room);;) {
      while (between_members_ && !in_.empty() && is_padding(in_.front())) in_ = in_.subspan(1);
      if (!between_members_ || !in_.empty()) between_members_ = codec_.step(in_, out, name_);
      if (out.size() < room) return room - out.size();
      if (!in_.empty()) continue;
      in_ = std::span(block_).first(compressed_(block_));
      if (in_.empty() && between_members_) return 0;
      if (in_.empty()) throw damaged(name_, nullptr);
    }
  }

 private:
  ReadBytes compressed_;
  std::string name_;
  Codec codec_;
  std::vector<char> block_ = std::vector<char>(kBlockBytes);
  std::span<char> in_;  // what is left of the block
  bool between_members_ = true;
};

class ArchiveReader {
 public:
  ArchiveReader(ReadBytes compressed, std::string name)
      : compressed_(std::move(compressed)), name_(std::move(name)) {
    archive* reader = archive_.get();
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
      return static_cast<la_ssize_t>(self.read_block());
    } catch (...) {
      self.supply_failure_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  size_t read_block() {
    const size_t size = compressed_(block_);
    const auto last = std::find_if_not(block_.rend() - size, block_.rend(), is_padding);
    if (last != block_.rend()) unpadded_ = supplied_ + (block_.rend() - last);
    supplied_ += size;
    return size;
  }

  // libarchive stops quietly at padding, but also at a later member whose header is cut.
  void close() {
    const la_int64_t used = archive_filter_bytes(archive_.get(), -1);
    while (!supply_failure_ && unpadded_ <= used && read_block() > 0) {
    }
    if (supply_failure_ || unpadded_ > used) fail();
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
  la_int64_t unpadded_ = 0;  // the same without padding at the end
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
  if (compression == Compression::gzip) {
    return read_through<MemberReader<Gzip>>(std::move(compressed), name);
  }
  if (compression == Compression::zstd) {
    return read_through<MemberReader<Zstd>>(std::move(compressed), name);
  }
  return read_through<ArchiveReader>(std::move(compressed), name);
}

}  // namespace wordkiln
