#pragma once

#include <functional>
#include <string>

#include "wordkiln/io/mapped_file.h"
#include "wordkiln/model/model.h"

// The .wk format, which docs/model-file.md describes.
namespace wordkiln {

inline constexpr unsigned kWkVersion = 1;

// Checks every byte. The model's tensors point into `file` and keep it alive.
Model read_wk(const MappedFile& file);

void write_wk(const Model& model, const std::string& path);
void write_wk(const Model& model, const std::function<void(std::string_view)>& write);
// The bytes that `write_wk` would write. It reads only the shapes of the tensors.
uint64_t wk_file_size(const Model& model);

}  // namespace wordkiln
