#include "wordkiln/filter/outputs.h"

#include <filesystem>
#include <map>

#include "wordkiln/io/output_file.h"
#include "wordkiln/io/paths.h"

namespace wordkiln {
namespace {

// A file's path below the directory `input`, or its own name if it is `input` itself.
std::string output_name(const std::string& input, const std::string& file) {
  if (file == input) return file.substr(file.rfind('/') + 1);
  return file.substr(file.find_first_not_of('/', input.size()));
}

std::string real_path(const std::string& path) {
  std::error_code missing;
  return std::filesystem::canonical(path, missing);
}

// Comparing each output with every input would take too long for many shards.
void check_outputs(std::span<const FilterFile> files) {
  std::map<std::string, std::string> input_at;
  for (const FilterFile& file : files) input_at[real_path(file.input)] = file.input;
  for (const FilterFile& file : files) {
    std::vector<std::string> suspects{file.input};
    const auto other = input_at.find(real_path(file.output));
    if (other != input_at.end()) suspects.push_back(other->second);
    make_directories(directory_of(file.output));
    check_output(file.output, suspects);
  }
}

}  // namespace

std::vector<FilterFile> plan_filter(std::span<const std::string> inputs,
                                    const std::string& directory) {
  std::vector<FilterFile> files;
  if (directory == kStandardStream) {
    for (const std::string& file : expand_inputs(inputs)) files.push_back({file, directory});
    return files;
  }
  std::map<std::string, std::string> input_of;
  for (const std::string& input : inputs) {
    if (input == kStandardStream) {
      throw UsageError(
          "standard input has no name for its output; give files, or -o - for standard output");
    }
    if (is_directory(input) && is_within(directory, input)) {
      throw UsageError("{}: the output lies in the input {}; choose another directory",
                       printable(directory), printable(input));
    }
    for (const std::string& file : expand_inputs(std::span(&input, 1))) {
      const std::string output = directory + '/' + output_name(input, file);
      if (const auto [other, is_new] = input_of.emplace(output, file); !is_new) {
        throw UsageError("{} and {} would have the same output; give a directory that holds both",
                         printable(other->second), printable(file));
      }
      files.push_back({file, output});
    }
  }
  check_outputs(files);
  return files;
}

}  // namespace wordkiln
