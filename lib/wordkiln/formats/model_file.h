#pragma once

#include <string>

#include "wordkiln/model/model.h"

namespace wordkiln {

// The fact that names the format of a model which another program wrote: "word2vec", "glove".
inline constexpr const char* kSourceFormatFact = "source_format";

// Opens a model or a checkpoint in any format that wordkiln reads. The format and the compression
// are told from the content.
Model load_model(const std::string& path);

// Writes a .wk file atomically. The same model always gives the same bytes, and options that only
// say how a run was carried out are left out. Throws Error if a weight is not finite.
void save_model(const Model& model, const std::string& path);

// Opens a .wk file exactly as it was saved, which is what resuming from a checkpoint needs.
Model load_wk(const std::string& path);

}  // namespace wordkiln
