#include "wordkiln/registry/load_model.h"

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/vector_file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {

Model load_model(const std::string& path) { return load_model(MappedFile(path)); }

Model load_model(const MappedFile& file) {
  if (file.bytes().empty()) throw Error("{}: the file is empty, so it is no model", file.name());
  if (is_fasttext_file(file.bytes())) return read_fasttext(file);
  if (is_safetensors(file.bytes())) {
    Model model = read_wk(file);
    if (kind_names([&](const Kind& kind) { return kind.matches(model.options); }).empty()) {
      throw Error("{}: its kind of model is {}, perhaps because a newer version wrote it",
                  file.name(), quote(model.options.model));
    }
    apply_pending_decay(model);
    return model;
  }
  if (is_vector_file(file.bytes())) return read_vector_file(file.bytes(), file.name());
  throw Error("{}: not a model; give a .wk, word2vec, GloVe or fastText file", file.name());
}

}  // namespace wordkiln
