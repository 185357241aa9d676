// The options of training: typed, or by key as a config has them.

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "wordkiln/base/context.h"
#include "wordkiln/options/settings.h"
#include "wordkiln/options/values.h"

namespace wordkiln {

// The options of a kind of model, such as "classifier", before any setting.
WORDKILN_EXPORT Options default_options(std::string_view model);

// Lays `settings` over the defaults of the model that they name; of two with one key, the later
// counts. A wrong value, or a key that the model or its loss does not use, is a usage error. A key
// that has no effect draws a warning.
WORDKILN_EXPORT Options resolve_options(const Settings& settings, const Context& context = {});

// A config that gives these options again, wherever it is saved.
WORDKILN_EXPORT std::string to_config(const Options& options);

// What a front end needs to offer an option and to explain it.
struct OptionInfo {
  enum class Shape { single, list, toggle };

  std::string_view key;
  std::string_view section;  // its heading in help
  std::string_view help;
  Shape shape;
  std::string placeholder;  // "N", "FILE"
  std::string accepts;      // "1 to 10000"; empty if any text will do
  std::vector<std::string_view> choices;
  bool names_file;
  bool for_reading;   // whether it is one of InputOptions
  std::string usual;  // its default: "100", or "5; classifier: auto" where models differ
  std::string scope;  // "Only for skipgram, cbow."; empty if every model and loss uses it
};
WORDKILN_EXPORT const std::vector<OptionInfo>& describe_options();

}  // namespace wordkiln
