#include "wordkiln/formats/model_file.h"

#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/mapped_file.h"

namespace wordkiln {

void save_model(const Model& model, const std::string& path) { write_wk(model, path); }

Model load_wk(const std::string& path) { return read_wk(MappedFile(path)); }

}  // namespace wordkiln
