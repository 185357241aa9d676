#include "wordkiln/io/output_file.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <random>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

constexpr size_t kBufferBytes = size_t{1} << 18;

bool is_mount_point(const std::string& path) {
  struct statx status {};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &status) == 0 &&
         (status.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

// Where the bytes go: a stream, or a new file that takes the target's place at `commit`.
class Destination {
 public:
  explicit Destination(const std::string& path)
      : name_(path == kStandardStream ? "standard output" : printable(path)) {
    if (path == kStandardStream || path == "/dev/stdout") {
      file_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    } else if (is_stream(path)) {
      file_ = Descriptor(open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    } else {
      open_beside(link_target(path));
    }
    if (!file_) throw failure();
  }
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  ~Destination() {
    if (!temp_name_.empty()) unlink(temp_name_.c_str());
  }

  // Returns false and sets errno on failure, since libarchive calls it too.
  bool write(std::string_view bytes) const {
    while (!bytes.empty()) {
      const ssize_t size = ::write(file_.number(), bytes.data(), bytes.size());
      if (size < 0 && errno == EAGAIN) {  // a pipe that its other user has made non-blocking
        pollfd pipe{file_.number(), POLLOUT, 0};
        poll(&pipe, 1, -1);
      } else if (size < 0 && errno != EINTR) {
        return false;
      }
      if (size > 0) bytes.remove_prefix(size);
    }
    return true;
  }

  void commit() {
    if (target_.empty()) return;
    if (is_mounted_) return overwrite();
    if (fsync(file_.number()) != 0) throw failure();
    if (temp_name_.empty()) {
      if (link_as(target_)) return sync_directory();
      temp_name_ =
          new_temp_name(directory_of(target_));  // a link cannot replace a file, but a rename can
      if (!link_as(temp_name_)) throw failure();
    }
    if (rename(temp_name_.c_str(), target_.c_str()) != 0) {
      if (errno == EBUSY) return overwrite();  // Linux before 5.8 does not tell of a mount sooner
      throw failure();
    }
    temp_name_.clear();
    sync_directory();
  }

  Error failure() const {
    const int code = errno;
    return Error(
        "{}: cannot write: {}; {}", name_, system_message(),
        cure_for(code, code == ENOENT ? "create its directory first" : "choose another output"));
  }

 private:
  void open_beside(const std::string& target) {
    target_ = target;
    struct stat old {};
    const bool replaces = stat(target.c_str(), &old) == 0;
    if (replaces && S_ISDIR(old.st_mode)) throw Error("{}: is a directory; name a file", name_);
    if (replaces ? access(target.c_str(), W_OK) != 0 : errno != ENOENT) throw failure();
    is_mounted_ = replaces && is_mount_point(target);
    if (is_mounted_) {
      file_ = Descriptor::open_unnamed({});  // its directory may be read-only
      return;
    }
    if (access("/proc/self/fd", X_OK) == 0) {
      file_ = Descriptor(open(directory_of(target).c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
    }
    if (!file_) {  // NFS has no O_TMPFILE
      const std::string name = new_temp_name(directory_of(target));
      file_ = Descriptor(open(name.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0666));
      if (file_) temp_name_ = name;
    }
    if (file_ && replaces) fchmod(file_.number(), old.st_mode & 0777);
  }

  // A file that is mounted into a container cannot be replaced, only written into. That would kill
  // whoever has it mapped, so then the new one is kept elsewhere.
  void overwrite() const {
    const Descriptor target(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
    if (!target) throw failure();
    if (flock(target.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
      return copy_to(target);
    const std::string spare = new_temp_name(temp_directory({}));
    copy_to(Descriptor(open(spare.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600)));
    throw Error(
        "{}: this mounted file is in use, so the new one is kept as {}; mount its folder instead",
        name_, printable(spare));
  }

  void copy_to(const Descriptor& target) const {
    const off_t size = lseek(file_.number(), 0, SEEK_END);
    // A full disk must show while the old bytes are whole.
    if (!target || (fallocate(target.number(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
                    (errno == ENOSPC || errno == EDQUOT))) {
      throw failure();
    }
    for (off_t at = 0; at < size;) {
      if (sendfile(target.number(), file_.number(), &at, size - at) < 0 && errno != EINTR)
        throw failure();
    }
    if (ftruncate(target.number(), size) != 0 || fsync(target.number()) != 0) throw failure();
  }

  static std::string new_temp_name(const std::string& directory) {
    std::random_device random;
    return fmt::format("{}/.wordkiln-{:08x}{:08x}", directory, random(), random());
  }

  bool link_as(const std::string& name) const {
    const std::string source = fmt::format("/proc/self/fd/{}", file_.number());
    return linkat(AT_FDCWD, source.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
  }

  void sync_directory() const {
    const Descriptor directory(open(directory_of(target_).c_str(), O_RDONLY | O_CLOEXEC));
    if (directory) fsync(directory.number());
  }

  std::string name_;
  std::string target_;     // empty for a stream
  std::string temp_name_;  // empty while the new file has no name
  bool is_mounted_ = false;
  Descriptor file_;
};

int filter_code(Compression compression) {
  switch (compression) {
    case Compression::gzip:
      return ARCHIVE_FILTER_GZIP;
    case Compression::zstd:
      return ARCHIVE_FILTER_ZSTD;
    case Compression::xz:
      return ARCHIVE_FILTER_XZ;
    case Compression::bzip2:
      return ARCHIVE_FILTER_BZIP2;
    default:
      return ARCHIVE_FILTER_NONE;
  }
}

}  // namespace

Compression compression_named_by(std::string_view path) {
  const std::string name = ascii_lower(path);
  if (name.ends_with(".gz")) return Compression::gzip;
  if (name.ends_with(".zst") || name.ends_with(".zstd")) return Compression::zstd;
  if (name.ends_with(".xz")) return Compression::xz;
  if (name.ends_with(".bz2")) return Compression::bzip2;
  return Compression::none;
}

class OutputFile::Sink {
 public:
  Sink(const std::string& path, Compression compression) : destination_(path) {
    if (compression != Compression::none) open_archive(compression);
  }

  void write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() > kBufferBytes) flush();
    if (bytes.size() > kBufferBytes) return emit(bytes);
    buffer_ += bytes;
  }

  // Freeing the archive would end it properly, and what a failed run wrote would pass for whole.
  ~Sink() { write_errno_ = ECANCELED; }

  void commit() {
    flush();
    if (archive_) check(archive_write_close(archive_.get()) == ARCHIVE_OK);
    destination_.commit();
  }

 private:
  void flush() {
    emit(buffer_);
    buffer_.clear();
  }

  void emit(std::string_view bytes) {
    if (!archive_) {
      if (!destination_.write(bytes)) throw destination_.failure();
      return;
    }
    for (size_t at = 0; at < bytes.size(); at += kBufferBytes) {
      const std::string_view part = bytes.substr(at, kBufferBytes);
      check(archive_write_data(archive_.get(), part.data(), part.size()) >= 0);
    }
  }

  // Keeps a failure to itself and drops what follows: libarchive's filters leak on an error.
  static la_ssize_t accept(archive* /*writer*/, void* sink, const void* data, size_t size) {
    auto& self = *static_cast<Sink*>(sink);
    if (self.write_errno_ == 0 &&
        !self.destination_.write({static_cast<const char*>(data), size})) {
      self.write_errno_ = errno;
    }
    return static_cast<la_ssize_t>(size);
  }

  void open_archive(Compression compression) {
    archive_.reset(archive_write_new());
    archive* writer = archive_.get();
    check(archive_write_add_filter(writer, filter_code(compression)) == ARCHIVE_OK);
    if (compression == Compression::gzip) {  // the same bytes on every run
      archive_write_set_filter_option(writer, "gzip", "timestamp", nullptr);
    }
    archive_write_set_format_raw(writer);
    archive_write_set_bytes_per_block(writer, 0);
    check(archive_write_open(writer, this, nullptr, accept, nullptr) == ARCHIVE_OK);
    const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                         archive_entry_free);
    archive_entry_set_filetype(entry.get(), AE_IFREG);
    check(archive_write_header(writer, entry.get()) == ARCHIVE_OK);
  }

  void check(bool compressed) const {
    if (compressed && write_errno_ == 0) return;
    errno = write_errno_ != 0 ? write_errno_ : archive_errno(archive_.get());
    throw destination_.failure();
  }

  Destination destination_;
  std::string buffer_;
  int write_errno_ = 0;
  std::unique_ptr<archive, int (*)(archive*)> archive_{nullptr, archive_write_free};
};

OutputFile::OutputFile(const std::string& path, Compression compression)
    : sink_(std::make_unique<Sink>(path, compression)) {}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) { sink_->write(bytes); }
void OutputFile::commit() { sink_->commit(); }

void check_output(const std::string& output, std::span<const std::string> inputs) {
  if (is_stream(output)) return;  // opening a pipe to try it would end its reader
  if (is_among_inputs(output, inputs)) {
    throw UsageError("{}: the output is also an input and would be lost; choose another output",
                     printable(output));
  }
  const OutputFile never_committed(output);
}

}  // namespace wordkiln
