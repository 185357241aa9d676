#pragma once

#include <functional>
#include <memory>
#include <string>

#include "wordkiln/base/input_options.h"
#include "wordkiln/io/parquet_file.h"

namespace wordkiln {

// Whether a file begins as Parquet does, or is said to be Parquet by its name or by the options.
bool is_parquet(const std::string& path, const InputOptions& options);

// Throws Error if the file is damaged or a pipe, or if this installation lacks the module.
std::unique_ptr<ParquetFile> open_parquet(const std::string& path);

// Runs calls into the module, and turns its failures into an Error that names the file.
void blaming_parquet(const std::string& path, const std::function<void()>& calls);

}  // namespace wordkiln
