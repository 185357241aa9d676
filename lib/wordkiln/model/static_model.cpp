#include "wordkiln/model/static_model.h"

#include <string>
#include <vector>

#include "wordkiln/base/error.h"

namespace wordkiln {
namespace {

constexpr const char* kRules = "wordpiece.rules";
constexpr const char* kAdded = "wordpiece.added";  // three numbers for each
constexpr const char* kPrefix = "wordpiece.prefix";
constexpr size_t kRuleCount = 8;

uint32_t bit(bool flag) { return flag ? 1 : 0; }

}  // namespace

void store_wordpiece(const WordPieceRules& rules, Model& model) {
  model.tensors[kRules] = Tensor::of(
      std::vector<uint32_t>{bit(rules.cleans), bit(rules.splits_chinese), bit(rules.strips_accents),
                            bit(rules.lowercases), rules.unknown, rules.longest_word,
                            rules.most_characters, rules.most_tokens});
  std::vector<uint32_t> added;
  for (const auto [id, normalized, single_word] : rules.added)
    added.insert(added.end(), {id, bit(normalized), bit(single_word)});
  model.tensors[kAdded] = Tensor::of(std::move(added));
  model.tensors[kPrefix] =
      Tensor::of(std::vector<uint8_t>(rules.prefix.begin(), rules.prefix.end()));
}

std::optional<WordPieceRules> wordpiece_of(const Model& model) {
  if (!model.tensors.contains(kRules)) return std::nullopt;
  const auto numbers = model.tensor(kRules).list<uint32_t>();
  const auto added = model.tensor(kAdded).list<uint32_t>();
  const auto prefix = model.tensor(kPrefix).list<uint8_t>();
  if (numbers.size() != kRuleCount || added.size() % 3 != 0)
    throw Error("the model's tokenizer is not whole; the file is damaged");
  WordPieceRules rules{.cleans = numbers[0] != 0,
                       .splits_chinese = numbers[1] != 0,
                       .strips_accents = numbers[2] != 0,
                       .lowercases = numbers[3] != 0,
                       .prefix = {prefix.begin(), prefix.end()},
                       .unknown = numbers[4],
                       .longest_word = numbers[5],
                       .most_characters = numbers[6],
                       .most_tokens = numbers[7]};
  for (size_t at = 0; at < added.size(); at += 3)
    rules.added.push_back({added[at], added[at + 1] != 0, added[at + 2] != 0});
  return rules;
}

std::string_view whole_text(const Record& record) {
  if (record.tokens.empty()) return record.text;
  thread_local std::string joined;
  joined = record.text;
  for (const std::string& token : record.tokens) (joined += ' ') += token;
  return joined;
}

}  // namespace wordkiln
