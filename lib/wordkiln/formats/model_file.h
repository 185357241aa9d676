#pragma once

#include <string>

#include "wordkiln/model/model.h"

namespace wordkiln {

// The key that names the format of a model which another program wrote: "word2vec", "glove".
inline constexpr const char* kSourceFormatKey = "source_format";

// Writes a .wk file atomically. The same model always gives the same bytes, and options that only
// say how a run was carried out are left out. Throws Error if a weight is not finite.
void save_model(const Model& model, const std::string& path);

// Opens a .wk file exactly as it was saved, which is what resuming from a checkpoint needs.
Model load_wk(const std::string& path);

}  // namespace wordkiln
