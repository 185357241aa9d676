#include "wordkiln/registry/resolve.h"

#include <map>
#include <string_view>
#include <vector>

#include "wordkiln/base/error.h"
#include "wordkiln/fasttext/kind.h"
#include "wordkiln/options/config.h"
#include "wordkiln/options/values.h"
#include "wordkiln/registry/kinds.h"

namespace wordkiln {
namespace {

bool asks_for_default(const OptionField& field, const OptionField::Texts& values) {
  return field.takes_auto && values.size() == 1 && same_name(values[0], "auto");
}

// As `apply_setting`, which knows no kinds.
void apply(const Setting& setting, Options& options) {
  apply_setting(setting, options);
  const std::vector<std::string_view> names = kind_names();
  try {
    options.model = names[parse_choice(options.model, names)];
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", setting.origin, error.marked());
  }
}

void check_kind_takes(const Setting& setting, const Kind& kind) {
  const Option& option = find_option(setting.key);
  if (kind.takes(option)) return;
  throw UsageError("{}: not an option of model {}, only of {}; remove it or change the model",
                   setting.origin, kind.name(),
                   join_names(kind_names([&](const Kind& other) { return other.takes(option); })));
}

void check_combination(const Options& options, const Origins& origin) {
  const Kind& kind = kind_of(options);
  kind.check(options, origin);
  if (options.compatible == Compatibility::fasttext && options.tokenizer == TokenizerKind::words) {
    throw beyond_fasttext(origin("tokenizer"), "ascii");
  }
  if ((kind.traits().losses & set_of(options.loss)) == 0) {
    throw UsageError("{}: model {} cannot use {}; choose one of {}", origin("loss"), kind.name(),
                     name_of(options.loss), loss_names(kind.traits().losses));
  }
  if (options.negatives == 0 && options.loss != LossKind::automatic &&
      find_option("negatives").applies_to(options.loss)) {
    throw UsageError("{}: loss {} needs 1 or more; hsigmoid trains without negatives",
                     origin("negatives"), name_of(options.loss));
  }
}

// An option of another loss is a mistake, unless it asks for nothing, or it stands in a config
// whose loss a flag has replaced.
void check_effect(const Setting& setting, const Options& options, const Options& defaults,
                  bool loss_from_flag, const Context& context) {
  const Option& option = find_option(setting.key);
  const auto value = option.field.get(options);
  if (value == option.field.get(defaults) || value == OptionField::Texts{"0"}) return;
  if (!option.applies_to(options.loss)) {
    if (setting.from_config && loss_from_flag) {
      return context.warn(
          fmt::format("{} has no effect with loss {}", setting.origin, name_of(options.loss)));
    }
    throw UsageError("{}: not an option of loss {}, only of {}; remove it or change the loss",
                     setting.origin, name_of(options.loss), loss_names(option.losses));
  }
  for (const auto& [key, reason] : kind_of(options).idle_options(options)) {
    if (key == option.key) context.warn(fmt::format("{} has no effect {}", setting.origin, reason));
  }
}

}  // namespace

Options defaults_for(const Options& named) {
  Options defaults = kind_of(named).traits().defaults;
  if (named.compatible == Compatibility::fasttext) defaults.tokenizer = TokenizerKind::ascii;
  return defaults;
}

Options resolve_settings(Settings settings, const Context& context) {
  std::map<std::string_view, const Setting*> latest;
  Options named;
  for (Setting& setting : settings) {
    if (setting.origin.empty()) setting.origin = marked_key(setting.key);
    apply(setting, named);
    latest[find_option(setting.key).key] = &setting;
  }
  const Options defaults = defaults_for(named);
  Options options = defaults;
  bool sets_dim = false;
  for (const auto& [key, setting] : latest) {
    check_kind_takes(*setting, kind_of(named));
    if (asks_for_default(find_option(key).field, setting->values)) continue;
    apply(*setting, options);
    sets_dim |= key == "dim";
  }
  if (!options.init.empty() && !sets_dim) options.dim = kAuto;  // the kind takes that of `init`
  check_combination(options, [&](std::string_view key) {
    return latest.contains(key) ? latest.at(key)->origin : std::string(key);
  });
  const bool loss_from_flag = latest.contains("loss") && !latest["loss"]->from_config;
  for (const auto& [key, setting] : latest)
    check_effect(*setting, options, defaults, loss_from_flag, context);
  return options;
}

Options checked(Options options, bool has_initial_model) {
  Options defaults = defaults_for(options);
  if (has_initial_model) defaults.dim = kAuto;
  for (const Option& option : option_list()) {
    OptionField::Texts values = option.field.get(options);
    if (asks_for_default(option.field, values)) values = option.field.get(defaults);
    if (!values.empty())
      apply_setting({std::string(option.key), values, marked_key(option.key)}, options);
  }
  check_combination(options, marked_key);
  return options;
}

std::string config_of(const Options& options) {
  const Kind& kind = kind_of(options);
  return to_yaml(options, [&](const Option& option) {
    return kind.takes(option) && option.applies_to(options.loss);
  });
}

}  // namespace wordkiln
