#include "wordkiln/formats/model_file.h"

#include "wordkiln/base/error.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/formats/fasttext_file.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/vector_file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/mapped_file.h"

namespace wordkiln {

Model load_model(const std::string& path) {
  const MappedFile file(path);
  if (file.bytes().empty()) throw Error("{}: the file is empty, so it is no model", file.name());
  if (is_fasttext_file(file.bytes())) return read_fasttext(file);
  if (is_safetensors(file.bytes())) {
    Model model = read_wk(file);
    settle_checkpoint(model);
    return model;
  }
  if (is_vector_file(file.bytes())) return read_vector_file(file.bytes(), file.name());
  throw Error("{}: not a model; give a .wk, word2vec, GloVe or fastText file", file.name());
}

void save_model(const Model& model, const std::string& path) { write_wk(model, path); }

Model load_wk(const std::string& path) { return read_wk(MappedFile(path)); }

}  // namespace wordkiln
