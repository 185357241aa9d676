#pragma once

#include <functional>
#include <string>

#include "wordkiln/io/mapped_file.h"
#include "wordkiln/model/model.h"

// The .wk format, which docs/model-file.md describes.
namespace wordkiln {

inline constexpr unsigned kWkVersion = 1;

// The key that names the format of a model which another program wrote: "word2vec", "glove".
inline constexpr const char* kSourceFormatKey = "source_format";

// Writes a .wk file atomically. The same model always gives the same bytes, and options that only
// say how a run was carried out are left out. Throws Error if a weight is not finite.
void save_model(const Model& model, const std::string& path);

// Opens a .wk file exactly as it was saved, which is what resuming from a checkpoint needs.
Model load_wk(const std::string& path);

// Checks every byte. The model's tensors point into `file` and keep it alive.
Model read_wk(const MappedFile& file);

// The bytes of the file, in pieces.
void write_wk(const Model& model, const std::function<void(std::string_view)>& write);
// The bytes that `write_wk` would write. It reads only the shapes of the tensors.
uint64_t wk_file_size(const Model& model);

}  // namespace wordkiln
