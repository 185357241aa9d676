#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/options/options.h"

namespace wordkiln {

// A set of losses.
template <class... Kinds>
constexpr uint32_t set_of(Kinds... kinds) {
  return ((1U << static_cast<unsigned>(kinds)) | ...);
}
inline constexpr uint32_t kEveryLoss = UINT32_MAX;

inline constexpr size_t kMaxThreads = 1024;

// How an option's field is read from text and written as text.
struct OptionField {
  enum class Shape { single, list, toggle };
  using Texts = std::vector<std::string>;

  Shape shape = Shape::single;
  std::string placeholder;  // "N", "FILE"
  std::string accepts;      // "1 to 10000"; empty if any text will do
  std::vector<std::string_view> choices;
  bool names_file = false;  // unless the value is one of `choices`
  bool takes_auto = false;
  std::function<void(Options&, const Texts&)> set;
  std::function<Texts(const Options&)> get;  // nothing for an unset text or list
};

// What an option is about. Help and the docs have a section for each.
enum class OptionGroup { files, reading, model, vocabulary, training, run };

// An option of `some_kinds` is for those that name it in their traits.
enum class Scope { every_kind, some_kinds };

// One entry of the list from which YAML keys, flags, help and docs/options.md all come.
struct Option {
  std::string_view key;
  OptionGroup group;
  OptionField field;
  std::string_view help;
  Scope scope = Scope::every_kind;
  uint32_t losses = kEveryLoss;

  bool applies_to(LossKind loss) const {
    return loss == LossKind::automatic || (losses & set_of(loss)) != 0;
  }
};

std::span<const Option> option_list();
// Throws a UsageError that suggests the nearest key.
const Option& find_option(std::string_view key);

std::string_view name_of(LossKind loss);
std::string_view name_of(HeadKind head);
std::string_view name_of(BinaryLoss term);
std::string_view name_of(FeatureWeights weights);
std::string_view name_of(TokenizerKind tokenizer);
// "hsigmoid, softmax" for a `set_of` losses.
std::string loss_names(uint32_t losses);

}  // namespace wordkiln
