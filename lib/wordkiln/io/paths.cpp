#include "wordkiln/io/paths.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <map>

#include "wordkiln/io/output_file.h"

namespace wordkiln {
namespace {

namespace fs = std::filesystem;

// What Spark, Hadoop, checksum tools and file managers leave beside the data.
bool is_bookkeeping(const fs::path& path) {
  constexpr const char* kPatterns[] = {".*",
                                       "_SUCCESS",
                                       "_started_*",
                                       "_committed_*",
                                       "_temporary",
                                       "_metadata",
                                       "_*_metadata",
                                       "*.crc",
                                       "*.md5",
                                       "*.md5sum",
                                       "*.sha[125]",
                                       "*.sha[235][0-9][0-9]",
                                       "*.sha[125]*sum",
                                       "md5sum*",
                                       "sha[125]*sum*",
                                       "checksum",
                                       "checksums",
                                       "checksum.*",
                                       "checksums.*",
                                       "__MACOSX",
                                       "Thumbs.db",
                                       "desktop.ini"};
  const fs::path name = path.filename();
  return std::any_of(std::begin(kPatterns), std::end(kPatterns), [&](const char* pattern) {
    return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0;
  });
}

std::vector<std::string> files_under(const std::string& directory) {
  std::vector<std::string> files;
  try {
    fs::recursive_directory_iterator entry(directory,
                                           fs::directory_options::follow_directory_symlink);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
      if (is_bookkeeping(entry->path())) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        files.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw Error("{}: cannot list its files: {}; {}", printable(directory), error.code().message(),
                cure_for(error.code().value(), "check its permissions"));
  }
  if (std::ranges::any_of(files,
                          [](const std::string& file) { return file.ends_with(".parquet"); })) {
    std::erase_if(files, [](const fs::path& file) {  // what describes a data set on a hub
      return file.extension() == ".md" || file.filename().string().starts_with("dataset_info");
    });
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

// A README beside the classes' folders must not become a class.
void drop_loose_files(const std::string& directory, std::vector<std::string>& files,
                      std::vector<std::string>& warnings) {
  const auto is_nested = [&](const std::string& file) {
    return file.find('/', file.find_first_not_of('/', directory.size())) != std::string::npos;
  };
  const auto loose = std::stable_partition(files.begin(), files.end(), is_nested);
  if (loose == files.begin() || loose == files.end()) return;
  warnings.push_back(message("{}: files that are in no class's folder are left out: {}, such as {}",
                             printable(directory), files.end() - loose, quote(*loose)));
  files.erase(loose, files.end());
}

void warn_of_shared_names(std::span<const std::string> files, std::vector<std::string>& warnings) {
  std::map<std::string, std::string_view> file_of;
  for (const std::string& file : files) {
    const std::string label = label_from_path(file, LabelFrom::file);
    const auto [other, is_new] = file_of.emplace(directory_of(file) + '/' + label, file);
    if (is_new) continue;
    return warnings.push_back(
        message("{} and {} both give the label {}; rename one if they should differ",
                printable(other->second), printable(file), quote(label)));
  }
}

}  // namespace

std::string input_name(std::string_view path) {
  return path == kStandardStream ? "standard input" : printable(path);
}

std::string_view cure_for(int failure, std::string_view otherwise) {
  if (failure == EMFILE || failure == ENFILE) return "raise `ulimit -n`";
  return failure == ENOSPC || failure == EDQUOT ? "free some space" : otherwise;
}

Error cannot_open(std::string_view path) {
  const std::string_view cure = cure_for(errno, "check the path");
  return {ErrorKind::cannot_open,
          message("{}: cannot open: {}; {}", input_name(path), system_message(), cure)};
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
      throw cannot_open(file);
    }
  }
  return files;
}

std::vector<std::string> expand_inputs(std::span<const std::string> inputs, LabelFrom label_from,
                                       std::vector<std::string>& warnings) {
  std::vector<std::string> files;
  for (const std::string& input : inputs) {
    std::vector<std::string> found = expand_inputs({&input, 1});
    if (label_from == LabelFrom::folder) drop_loose_files(input, found, warnings);
    files.insert(files.end(), found.begin(), found.end());
  }
  if (label_from == LabelFrom::file) warn_of_shared_names(files, warnings);
  return files;
}

std::string label_from_path(const std::string& path, LabelFrom from) {
  std::error_code ignored;
  const fs::path file = fs::absolute(path, ignored).lexically_normal();
  if (from == LabelFrom::folder) return file.parent_path().filename();
  return compression_named_by(path) == Compression::none ? file.stem() : file.stem().stem();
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
