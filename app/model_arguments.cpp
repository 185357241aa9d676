#include "app/model_arguments.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/options/values.h"

namespace wordkiln::app {

void declare_model(Arguments& arguments, std::string& path) {
  arguments.positional("MODEL", path,
                       "A .wk model or checkpoint, or a word2vec, GloVe or fastText file.");
}

WordVectors vectors_of(const Model& model, const std::string& path, VectorTable table) {
  try {
    return WordVectors(model, table);
  } catch (const Error& error) {
    throw Error("{}: {}", input_name(path), error.marked());
  }
}

std::vector<float> required_vector(const WordVectors& vectors, std::string_view word,
                                   const std::string& path) {
  std::vector<float> vector(vectors.dim());
  if (vectors.lookup(word, vector)) return vector;
  constexpr size_t kMostSuggested = 100'000;
  std::vector<std::string_view> frequent(std::min(vectors.size(), kMostSuggested));
  for (size_t id = 0; id < frequent.size(); ++id) frequent[id] = vectors.words()[id];
  throw Error("{}: {} is not in the model's vocabulary{}", input_name(path), quote(word),
              printable(did_you_mean(word, frequent)));
}

}  // namespace wordkiln::app
