#include "wordkiln/io/paths.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

namespace wordkiln {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_under(const std::string& directory) {
  std::vector<std::string> files;
  try {
    fs::recursive_directory_iterator entry(directory,
                                           fs::directory_options::follow_directory_symlink);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry->path().filename().native().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error("{}: cannot list its files: {}", printable(directory), error.code().message());
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::optional<struct stat> input_status(const std::string& path) {
  struct stat status {};
  const int failed =
      path == kStandardStream ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status);
  return failed == 0 ? std::optional(status) : std::nullopt;
}

}  // namespace

std::string input_name(std::string_view path) {
  return path == kStandardStream ? "standard input" : printable(path);
}

Error cannot_open(std::string_view path, std::string_view cause) {
  return {ErrorKind::cannot_open,
          message("{}: cannot open: {}; check the path", input_name(path), cause)};
}

std::vector<std::string> expand_inputs(std::span<const std::string> inputs) {
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    if (is_directory(input)) {
      const auto found = files_under(input);
      if (found.empty()) throw Error("{}: the directory is empty", printable(input));
      files.insert(files.end(), found.begin(), found.end());
    } else {
      files.push_back(input);
    }
  }
  for (const std::string& file : files) {
    if (file != kStandardStream && access(file.c_str(), R_OK) != 0) {
      throw cannot_open(file, system_message());
    }
  }
  return files;
}

std::optional<uint64_t> total_size(std::span<const std::string> files) {
  uint64_t total = 0;
  for (const std::string& file : files) {
    const auto status = input_status(file);
    if (!status || !S_ISREG(status->st_mode)) return std::nullopt;
    total += status->st_size;
  }
  return total;
}

bool is_among_inputs(const std::string& path, std::span<const std::string> inputs) {
  const auto target = input_status(path);
  if (!target) return false;
  for (const std::string& input : inputs) {
    for (const std::string& file : is_directory(input) ? files_under(input) : std::vector{input}) {
      const auto source = input_status(file);
      if (source && source->st_dev == target->st_dev && source->st_ino == target->st_ino)
        return true;
    }
  }
  return false;
}

std::string directory_of(const std::string& path) {
  const fs::path parent = fs::path(path).parent_path();
  return parent.empty() ? "." : parent;
}

std::string link_target(const std::string& path) {
  constexpr int kMostLinks = 40;
  fs::path target = path;
  std::error_code ignored;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, ignored); ++links) {
    target = target.parent_path() / fs::read_symlink(target, ignored);
  }
  return target;
}

bool is_stream(const std::string& output) {
  // These name an open descriptor, even when it leads to an ordinary file.
  for (const std::string_view prefix : {"/dev/std", "/dev/fd/", "/proc/self/fd/"}) {
    if (output.starts_with(prefix)) return true;
  }
  std::error_code ignored;
  return output == kStandardStream || fs::is_other(output, ignored);
}

bool is_within(const std::string& path, const std::string& directory) {
  std::error_code ignored;
  const auto resolved = [&](const std::string& name) {
    return (fs::weakly_canonical(fs::absolute(name, ignored), ignored) / "").native();
  };
  return resolved(path).starts_with(resolved(directory));
}

bool is_directory(const std::string& path) {
  std::error_code ignored;
  return path != kStandardStream && fs::is_directory(path, ignored);
}

bool file_exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

void make_directories(const std::string& path) {
  std::error_code failure;
  fs::create_directories(path, failure);
  if (failure) {
    throw Error("{}: cannot create the directory: {}", printable(path), failure.message());
  }
}

}  // namespace wordkiln
