#include "wordkiln/io/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>

#include "wordkiln/base/error.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::open_input(const std::string& path) {
  Descriptor file(path == kStandardStream ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw cannot_open(path);
  if (struct stat status{}; fstat(file.number(), &status) == 0 && S_ISDIR(status.st_mode)) {
    throw Error("{}: is a directory; name a file", input_name(path));
  }
  return file;
}

std::string temp_directory(std::string temp_dir) {
  if (!temp_dir.empty()) return temp_dir;
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";  // /tmp is often in memory
}

Descriptor Descriptor::open_unnamed(const std::string& temp_dir) {
  const std::string directory = temp_directory(temp_dir);
  Descriptor file(open(directory.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (file) return file;
  std::string name = directory + "/wordkiln-XXXXXX";  // NFS has no O_TMPFILE
  file = Descriptor(mkostemp(name.data(), O_CLOEXEC));
  if (!file) {
    const int failure = errno;
    throw Error("{}: cannot create a temporary file: {}; {}", printable(directory),
                system_message(), cure_for(failure, message("choose another $temp_dir")));
  }
  unlink(name.c_str());
  return file;
}

size_t most_open_files() {
  rlimit limit{};
  return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? limit.rlim_cur : SIZE_MAX;
}

bool Descriptor::is_regular() const {
  struct stat status {};
  return fstat(number_, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace wordkiln
