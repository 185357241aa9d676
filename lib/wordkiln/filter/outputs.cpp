#include "wordkiln/filter/outputs.h"

#include <filesystem>
#include <map>
#include <set>

#include "wordkiln/io/output_file.h"
#include "wordkiln/io/parquet.h"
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

void check_folders(std::span<const std::string> inputs, const std::string& directory,
                   const std::string& rejects) {
  if (rejects == kStandardStream) throw UsageError("give $rejects a folder");
  if (!rejects.empty() && directory != kStandardStream &&
      (is_within(rejects, directory) || is_within(directory, rejects))) {
    throw UsageError("$rejects and $output would mix; give two folders side by side");
  }
  for (const std::string& folder : {directory, rejects}) {
    if (folder.empty() || folder == kStandardStream) continue;
    for (const std::string& input : inputs) {
      if (input == kStandardStream) {
        throw UsageError(
            "standard input has no name for its output; give files, or {}",
            folder == rejects ? message("leave out $rejects") : "-o - for standard output");
      }
      if (is_directory(input) && is_within(folder, input)) {
        throw UsageError("{}: the output lies in the input {}; choose another directory",
                         printable(folder), printable(input));
      }
    }
  }
}

// Comparing each output with every input would take too long for many shards.
void check_outputs(std::span<const FilterFile> files, const FilterOptions& options) {
  std::map<std::string, std::string> input_at;
  for (const FilterFile& file : files) input_at[real_path(file.input)] = file.input;
  for (const FilterFile& file : files) {
    if (file.output == kStandardStream && files.size() > 1 &&
        is_parquet(file.input, options.reading)) {
      throw UsageError("{}: Parquet files cannot share standard output; give $output a folder",
                       printable(file.input));
    }
    for (const std::string& output : {file.output, file.rejects}) {
      if (output.empty()) continue;
      if (!options.stats.empty() && is_within(options.stats, output))
        throw UsageError("{}: this is an output; choose another $stats", printable(options.stats));
      if (output == kStandardStream) continue;
      std::vector<std::string> suspects{file.input};
      const auto other = input_at.find(real_path(output));
      if (other != input_at.end()) suspects.push_back(other->second);
      make_directories(directory_of(output));
      check_output(output, suspects);
    }
  }
}

}  // namespace

std::vector<FilterFile> plan_filter(std::span<const std::string> inputs,
                                    const std::string& directory, const FilterOptions& options) {
  if (directory.empty()) throw UsageError("give $output a folder");
  check_folders(inputs, directory, options.rejects);
  const bool one_output = directory == kStandardStream;
  std::vector<FilterFile> files;
  std::map<std::string, std::string> input_of;
  for (const std::string& input : inputs) {
    for (const std::string& file : expand_inputs(std::span(&input, 1))) {
      const std::string name = one_output && options.rejects.empty() ? std::to_string(files.size())
                                                                     : output_name(input, file);
      if (const auto [other, is_new] = input_of.emplace(name, file); !is_new) {
        throw UsageError("{} and {} would have the same output; give a directory that holds both",
                         printable(other->second), printable(file));
      }
      files.push_back({file, name, one_output ? directory : fmt::format("{}/{}", directory, name),
                       options.rejects.empty() ? "" : fmt::format("{}/{}", options.rejects, name)});
    }
  }
  check_outputs(files, options);
  if (!options.stats.empty()) check_output(options.stats, inputs);
  return files;
}

bool is_one_document(const FilterFile& file, const FilterOptions& options) {
  return options.reading.label_from == LabelFrom::folder &&
         !is_parquet(file.input, options.reading);
}

void warn_of_doubtful_files(std::span<const FilterFile> files, const std::string& directory,
                            const FilterOptions& options, const Context& context) {
  namespace fs = std::filesystem;
  std::set<fs::path> outputs{fs::path(options.stats).lexically_normal()};
  std::error_code ignored;
  for (const FilterFile& file : files) {
    outputs.insert(fs::path(file.output).lexically_normal());
    if (compression_named_by(file.input) == Compression::none ||
        fs::file_size(file.input, ignored) != 0)
      continue;
    context.warn(
        fmt::format("{}: it has no bytes, which a whole compressed file never has; copy it again",
                    printable(file.input)));
  }
  if (directory == kStandardStream) return;
  if (files.size() == 1 && fs::path(directory).has_extension() &&
      fs::path(directory).extension() == fs::path(files[0].name).extension()) {
    context.warn(
        message("$output names a folder, so the records go to {}", printable(files[0].output)));
  }
  for (const auto& entry : fs::recursive_directory_iterator(
           directory, fs::directory_options::skip_permission_denied, ignored)) {
    if (!entry.is_regular_file(ignored) || entry.path().filename().string().starts_with('.') ||
        outputs.contains(entry.path().lexically_normal()))
      continue;
    return context.warn(
        fmt::format("{}: it is not from this run's inputs; remove it if it is out of date",
                    printable(entry.path().string())));
  }
}

}  // namespace wordkiln
