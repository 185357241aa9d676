#include "wordkiln/registry/load_model.h"

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/file.h"
#include "wordkiln/formats/checkpoint.h"
#include "wordkiln/formats/model2vec.h"
#include "wordkiln/formats/npy_file.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/vector_file.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {
namespace {

// What to do with a file that is no model.
std::string_view advice_on(std::string_view bytes) {
  constexpr size_t kTarMagicOffset = 257;
  if (bytes.starts_with("PK\x03\x04"))
    return "this is a zip archive, so unzip it and give a file from it";
  if (bytes.size() > kTarMagicOffset && bytes.substr(kTarMagicOffset).starts_with("ustar")) {
    return "this is a tar archive, so unpack it and give a file from it";
  }
  if (bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5) {
    return "this is a Python pickle; if gensim saved it, load it there and call "
           "save_word2vec_format on its vectors";
  }
  if (bytes.starts_with("version https://git-lfs"))
    return "this is a Git LFS pointer, so run git lfs pull";
  return "give a .wk, word2vec, GloVe or fastText file";
}

}  // namespace

Model load_model(const std::string& path) {
  if (is_directory(path)) return read_model2vec(path);
  const MappedFile file(path);
  return is_npy_file(file.bytes()) ? read_npy(file, path) : load_model(file);
}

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
  throw Error("{}: not a model; {}", file.name(), advice_on(file.bytes()));
}

}  // namespace wordkiln
