#include "wordkiln/options.h"

#include <optional>

#include <fmt/core.h>
#include "wordkiln/base/supervise.h"
#include "wordkiln/registry/kinds.h"
#include "wordkiln/registry/resolve.h"

namespace wordkiln {
namespace {

std::string describe_default(const Option& option) {
  if (option.key == "model") return Options().model;
  std::optional<std::string> usual;
  std::string exceptions;
  for (const std::string_view model :
       kind_names([&](const Kind& kind) { return kind.takes(option); })) {
    const auto values = option.field.get(default_options(model));
    const std::string value = values.empty() ? "" : values.front();
    if (!usual) usual = value;
    if (value != *usual) exceptions += fmt::format("; {}: {}", model, value);
  }
  return usual.value_or("") + exceptions;
}

std::string describe_scope(const Option& option) {
  std::string scope;
  if (option.scope == Scope::some_kinds) {
    scope += " for " + join_names(kind_names([&](const Kind& kind) { return kind.takes(option); }));
  }
  if (option.losses != kEveryLoss) scope += " with " + loss_names(option.losses);
  return scope.empty() ? "" : "Only" + scope + ".";
}

OptionInfo describe(const Option& option) {
  constexpr std::string_view kSections[] = {"Files",      "Reading records", "Model",
                                            "Vocabulary", "Training",        "Running"};
  const OptionField& field = option.field;
  OptionInfo info{option.key,
                  kSections[static_cast<size_t>(option.group)],
                  option.help,
                  static_cast<OptionInfo::Shape>(field.shape),
                  field.placeholder,
                  field.accepts,
                  field.choices,
                  field.names_file,
                  option.group == OptionGroup::reading,
                  describe_default(option),
                  describe_scope(option)};
  if (option.key == "model") {
    info.choices = kind_names();
    info.accepts = join_names(info.choices);
  }
  return info;
}

}  // namespace

Options default_options(std::string_view model) {
  return defaults_for({.model = std::string(model)});
}

Options resolve_options(const Settings& settings, const Context& context) {
  return supervised(context,
                    [&](const Context& inner) { return resolve_settings(settings, inner); });
}

std::string to_config(const Options& options) { return config_of(options); }

const std::vector<OptionInfo>& describe_options() {
  static const std::vector<OptionInfo> kAll = [] {
    std::vector<OptionInfo> all;
    for (const Option& option : option_list()) all.push_back(describe(option));
    return all;
  }();
  return kAll;
}

}  // namespace wordkiln
