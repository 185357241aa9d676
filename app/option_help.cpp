#include "app/option_help.h"

#include <optional>

#include "wordkiln/base/error.h"
#include "wordkiln/tasks/task.h"

namespace wordkiln::app {

std::string_view title_of(OptionGroup group) {
  constexpr std::string_view kTitles[] = {"Files",      "Reading records", "Model",
                                          "Vocabulary", "Training",        "Running"};
  return kTitles[static_cast<size_t>(group)];
}

std::string describe_default(const Option& option) {
  using enum ModelKind;
  if (option.key == "model") return std::string(name_of(Options().model));
  std::optional<std::string> usual;
  std::string exceptions;
  for (const ModelKind model : {skipgram, cbow, classifier, lm}) {
    if (!option.applies_to(model)) continue;
    const auto values = option.field.get(default_options(model));
    const std::string value = values.empty() ? "" : values.front();
    if (!usual) usual = value;
    if (value != *usual) exceptions += fmt::format("; {}: {}", name_of(model), value);
  }
  return usual.value_or("") + exceptions;
}

std::string describe_scope(const Option& option) {
  std::string scope;
  if (option.models != kEveryKind) scope += " for " + model_names(option.models);
  if (option.losses != kEveryKind) scope += " with " + loss_names(option.losses);
  return scope.empty() ? "" : "Only" + scope + ".";
}

}  // namespace wordkiln::app
