#pragma once

#include <string>

#include "wordkiln/io/mapped_file.h"
#include "wordkiln/model/model.h"

namespace wordkiln {

// Opens a model or a checkpoint in any format that wordkiln reads. The format and the compression
// are told from the content.
Model load_model(const std::string& path);
Model load_model(const MappedFile& file);

}  // namespace wordkiln
