#include "wordkiln/formats/model2vec.h"

#include <simdjson.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/formats/safetensors.h"
#include "wordkiln/formats/tokenizer_json.h"
#include "wordkiln/formats/wk_file.h"
#include "wordkiln/io/mapped_file.h"
#include "wordkiln/io/paths.h"
#include "wordkiln/model/static_model.h"

namespace wordkiln {
namespace {

constexpr uint64_t kUsualMostTokens = 512;
constexpr size_t kMostDimensions = 65'536;

// Gives read(the file's bytes), and puts the file's name before any error.
template <class Read>
auto read_file(const std::string& path, const Read& read) {
  const MappedFile file(path);
  if (file.bytes().starts_with("version https://git-lfs"))
    throw Error("{}: this is a Git LFS pointer, so run git lfs pull", file.name());
  try {
    return read(file.bytes());
  } catch (const Error& cause) {
    throw Error("{}: {}", file.name(), cause.marked());
  }
}

struct Config {
  bool normalizes = false;
  uint64_t most_tokens = kUsualMostTokens;
};

Config read_config(std::string_view json) {
  Config config;
  try {
    simdjson::dom::parser parser;
    const simdjson::dom::object fields = parser.parse(json.data(), json.size());
    for (const auto [key, value] : fields) {
      if (key == "normalize") config.normalizes = !value.is_null() && bool(value);
      if (key == "max_length") config.most_tokens = value.is_null() ? UINT32_MAX : uint64_t(value);
    }
  } catch (const simdjson::simdjson_error&) {
    throw Error("it is not a valid model2vec config; copy it again");
  }
  return config;
}

// model2vec first cuts a text at so many characters for each token that it may keep.
uint64_t median_length(const Vocabulary& tokens) {
  std::vector<size_t> lengths(tokens.size());
  for (size_t id = 0; id < tokens.size(); ++id) lengths[id] = count_characters(tokens[id]);
  std::sort(lengths.begin(), lengths.end());
  return (lengths[(lengths.size() - 1) / 2] + lengths[lengths.size() / 2]) / 2;
}

// Tokens may share rows through a `mapping`, and each may have one of `weights`.
Matrix<float> read_table(std::string_view file, size_t tokens) {
  const auto tensors = read_foreign_safetensors(file);
  auto found = tensors.find("embeddings");
  if (found == tensors.end()) found = tensors.find("embedding.weight");
  if (found == tensors.end() || found->second.shape.size() != 2) {
    throw Error(
        "it is not a dense static model, as it has no table named embeddings; make one from a "
        "transformer with model2vec's distill");
  }
  const std::vector<float> values = found->second.to_floats();
  const size_t rows = found->second.shape[0];
  const size_t dim = found->second.shape[1];
  if (rows == 0 || dim == 0 || dim > kMostDimensions)
    throw Error("its table is {}x{}, and the limit is 1 to {} columns", rows, dim, kMostDimensions);
  const std::vector<float> weights = tensors.contains("weights") ? tensors.at("weights").to_floats()
                                                                 : std::vector<float>(tokens, 1);
  const bool is_mapped = tensors.contains("mapping");
  const std::vector<float> mapping =
      is_mapped ? tensors.at("mapping").to_floats() : std::vector<float>();
  if ((is_mapped ? mapping.size() : rows) != tokens || weights.size() != tokens)
    throw Error("it does not have a vector for each of the tokenizer's {} tokens", tokens);

  Matrix<float> table(tokens, dim);
  for (size_t id = 0; id < tokens; ++id) {
    if (is_mapped && !(mapping[id] >= 0 && mapping[id] < static_cast<float>(rows)))
      throw Error("it maps token {} to a row that it does not have", id);
    const float* row = &values[(is_mapped ? static_cast<size_t>(mapping[id]) : id) * dim];
    std::transform(row, row + dim, table[id], [&](float value) { return weights[id] * value; });
    if (!std::all_of(table[id], table[id] + dim, [](float x) { return std::isfinite(x); }))
      throw Error("the vector of token {} is not finite; the file is damaged", id);
  }
  return table;
}

}  // namespace

Model read_model2vec(const std::string& folder) {
  const std::string nested = folder + "/0_StaticEmbedding";
  const std::string parts = is_directory(nested) ? nested : folder;
  std::string config_path = folder + "/config.json";
  if (const std::string other = folder + "/config_sentence_transformers.json";
      !file_exists(config_path) && file_exists(other)) {
    config_path = other;
  }
  const std::string table_path = parts + "/model.safetensors";
  const std::string tokenizer_path = parts + "/tokenizer.json";
  for (const std::string& path : {table_path, tokenizer_path, config_path}) {
    if (file_exists(path)) continue;
    if (!file_exists(table_path) && !file_exists(tokenizer_path))
      throw Error("{}: is a directory; name a file", printable(folder));
    throw Error("{}: with no {} this folder is not a model2vec model", printable(folder),
                path.substr(path.rfind('/') + 1));
  }

  TokenizerFile tokenizer = read_file(tokenizer_path, read_tokenizer_json);
  if (tokenizer.tokens.empty()) throw Error("{}: it has no tokens", printable(tokenizer_path));
  Matrix<float> table = read_file(
      table_path, [&](std::string_view file) { return read_table(file, tokenizer.tokens.size()); });
  const Config config = read_file(config_path, read_config);
  WordPieceRules& rules = tokenizer.rules;
  rules.most_tokens = std::min<uint64_t>(config.most_tokens, UINT32_MAX);
  rules.most_characters =
      std::min<uint64_t>(rules.most_tokens * median_length(tokenizer.tokens), UINT32_MAX);

  Model model;
  model.options.dim = table.cols();
  // For looking up single words.
  if (rules.lowercases) model.options.tokenizer = TokenizerKind::words;
  model.words = std::move(tokenizer.tokens);
  model.tensors[kInputTable] = Tensor::of(std::move(table));
  store_wordpiece(rules, model);
  model.metadata[kSourceFormatKey] = "model2vec";
  if (config.normalizes) model.metadata[kUnitPoolingKey] = "true";
  return model;
}

}  // namespace wordkiln
