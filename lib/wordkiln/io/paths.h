#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/base/input_options.h"

namespace wordkiln {

// The path that stands for standard input or standard output.
inline constexpr std::string_view kStandardStream = "-";

// An input's path as messages show it: printable, or "standard input".
std::string input_name(std::string_view path);

// What to do about an `errno` that says that the system has run out of something.
std::string_view cure_for(int failure, std::string_view otherwise);

// With the cause that `errno` gives.
Error cannot_open(std::string_view path);

// `inputs` with each directory replaced by the files under it, in sorted order and without hidden
// files, checksums and the markers of finished jobs. Throws Error for a path that does not exist
// and for a directory without files.
std::vector<std::string> expand_inputs(std::span<const std::string> inputs);
// The same, and under `folder` without the files that lie beside the classes' folders.
std::vector<std::string> expand_inputs(std::span<const std::string> inputs, LabelFrom label_from,
                                       std::vector<std::string>& warnings);

// The name of a file's folder, or its own without its extension and that of its compression.
std::string label_from_path(const std::string& path, LabelFrom from);

// The bytes that `files` take on disk; nothing if one of them is a pipe.
std::optional<uint64_t> total_size(std::span<const std::string> files);

// Whether `path` is the same file as one of `inputs`, or as one under those that are directories.
bool is_among_inputs(const std::string& path, std::span<const std::string> inputs);

// The directory that holds `path`.
std::string directory_of(const std::string& path);

// The file that `path` leads to after any symbolic links, which need not exist.
std::string link_target(const std::string& path);

// Whether `output` is a pipe, a device or `-`, and so cannot be replaced by another file.
bool is_stream(const std::string& output);

// Whether `path` is `directory` or lies under it. Neither need exist.
bool is_within(const std::string& path, const std::string& directory);

bool is_directory(const std::string& path);
bool file_exists(const std::string& path);

// Creates `path` and its parents where they are missing.
void make_directories(const std::string& path);

}  // namespace wordkiln
