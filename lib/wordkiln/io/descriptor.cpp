#include "wordkiln/io/descriptor.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "wordkiln/base/error.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor Descriptor::open_input(const std::string& path) {
  Descriptor file(path == kStandardStream ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                          : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw cannot_open(path, system_message());
  if (struct stat status{}; fstat(file.number(), &status) == 0 && S_ISDIR(status.st_mode)) {
    throw Error("{}: is a directory; name a file", input_name(path));
  }
  return file;
}

bool Descriptor::is_regular() const {
  struct stat status {};
  return fstat(number_, &status) == 0 && S_ISREG(status.st_mode);
}

}  // namespace wordkiln
