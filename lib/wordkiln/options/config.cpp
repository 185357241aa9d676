#include "wordkiln/options/config.h"

#include "wordkiln/base/error.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/options/values.h"

namespace wordkiln {

void apply_setting(const Setting& setting, Options& options) {
  try {
    const OptionField& field = find_option(setting.key).field;
    if (field.shape != OptionField::Shape::list && setting.values.size() != 1) {
      throw UsageError("expected one value, but found a list of {}", setting.values.size());
    }
    field.set(options, setting.values);
  } catch (const UsageError& error) {
    if (setting.origin.empty()) throw;
    throw UsageError("{}: {}", setting.origin, error.marked());
  }
}

std::vector<OptionDifference> differences(const Options& first, const Options& second) {
  const auto shown = [](const OptionField::Texts& texts) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    return texts.empty() ? "unset" : printable(join_names(views));
  };
  std::vector<OptionDifference> found;
  for (const Option& option : option_list()) {
    if (option.group == OptionGroup::files || option.group == OptionGroup::run) continue;
    if (!option.applies_to(first.loss) || !option.applies_to(second.loss)) continue;
    const auto a = portable_values(option, first);
    const auto b = portable_values(option, second);
    if (a != b) found.push_back({std::string(option.key), shown(a), shown(b)});
  }
  return found;
}

}  // namespace wordkiln
