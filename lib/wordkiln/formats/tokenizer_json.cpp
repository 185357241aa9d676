#include "wordkiln/formats/tokenizer_json.h"

#include <simdjson.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

using Json = simdjson::dom::element;

template <class T>
T field_or(Json object, std::string_view key, T otherwise) {
  T value = otherwise;
  return object[key].get(value) == simdjson::SUCCESS ? value : otherwise;
}

std::string_view type_of(Json part) { return field_or<std::string_view>(part, "type", "none"); }

Error unsupported(std::string_view part, std::string_view type) {
  return Error(
      "its {} is {}, which is not supported; use a model with BERT's WordPiece tokenizer, such as "
      "potion-base-8M",
      part, quote(type));
}

std::vector<Json> list_at(Json object, std::string_view key) {
  std::vector<Json> items;
  simdjson::dom::array array;
  if (object[key].get(array) != simdjson::SUCCESS) return items;
  for (const Json item : array) items.push_back(item);
  return items;
}

// The steps of the stage `key`, which may be missing, one step, or a Sequence of them.
std::vector<Json> steps_of(Json file, std::string_view key, std::string_view list) {
  Json stage;
  if (file[key].get(stage) != simdjson::SUCCESS || stage.is_null()) return {};
  return type_of(stage) == "Sequence" ? list_at(stage, list) : std::vector{stage};
}

void read_normalizer(Json file, WordPieceRules& rules) {
  for (const Json step : steps_of(file, "normalizer", "normalizers")) {
    if (type_of(step) == "Lowercase") {
      rules.lowercases = true;
    } else if (type_of(step) == "BertNormalizer") {
      const bool lowercases = field_or(step, "lowercase", true);
      rules.cleans |= field_or(step, "clean_text", true);
      rules.splits_chinese |= field_or(step, "handle_chinese_chars", true);
      rules.strips_accents |= field_or(step, "strip_accents", lowercases);
      rules.lowercases |= lowercases;
    } else {
      throw unsupported("normalizer", type_of(step));
    }
  }
}

void check_pre_tokenizer(Json file) {
  const std::vector<Json> steps = steps_of(file, "pre_tokenizer", "pretokenizers");
  if (steps.empty()) throw unsupported("pre-tokenizer", "none");
  for (const Json step : steps) {
    if (type_of(step) != "BertPreTokenizer") throw unsupported("pre-tokenizer", type_of(step));
  }
}

TokenizerFile read_parts(Json file) {
  const Json model = file["model"];
  if (type_of(model) != "WordPiece") throw unsupported("tokenizer", type_of(model));
  check_pre_tokenizer(file);
  TokenizerFile result;
  WordPieceRules& rules = result.rules;
  read_normalizer(file, rules);

  std::vector<std::pair<uint64_t, std::string_view>> tokens;
  for (const auto entry : simdjson::dom::object(model["vocab"]))
    tokens.emplace_back(uint64_t(entry.value), entry.key);
  for (const Json token : list_at(file, "added_tokens")) {
    tokens.emplace_back(uint64_t(token["id"]), std::string_view(token["content"]));
    rules.added.push_back({static_cast<uint32_t>(tokens.back().first),
                           field_or(token, "normalized", false),
                           field_or(token, "single_word", false)});
  }
  std::sort(tokens.begin(), tokens.end());
  for (const auto& [id, token] : tokens) {
    if (result.tokens.add(token, 0) != id)
      throw Error("its tokens are not numbered one by one from 0: {} is {}", quote(token), id);
  }
  rules.prefix = field_or<std::string_view>(model, "continuing_subword_prefix", "##");
  rules.unknown = result.tokens.find(field_or<std::string_view>(model, "unk_token", "[UNK]"));
  rules.longest_word = std::min<uint64_t>(
      field_or<uint64_t>(model, "max_input_chars_per_word", rules.longest_word), UINT32_MAX);
  return result;
}

}  // namespace

TokenizerFile read_tokenizer_json(std::string_view json) {
  try {
    simdjson::dom::parser parser;
    return read_parts(parser.parse(json.data(), json.size()));
  } catch (const simdjson::simdjson_error&) {
    throw Error("it is not a valid tokenizer file; copy it again");
  }
}

}  // namespace wordkiln
