#include "wordkiln/options/config.h"

#include <map>

#include "wordkiln/base/error.h"
#include "wordkiln/options/option_list.h"
#include "wordkiln/options/values.h"

namespace wordkiln {
namespace {

using LatestSettings = std::map<std::string_view, const Setting*>;

bool asks_for_default(const Setting& setting) {
  return find_option(setting.key).field.takes_auto && setting.values.size() == 1 &&
         same_name(setting.values[0], "auto");
}

void check_model_uses(const Setting& setting, ModelKind model) {
  const Option& option = find_option(setting.key);
  if (option.applies_to(model)) return;
  throw UsageError("{}: not an option of model {}, only of {}; remove it or change the model",
                   setting.origin, name_of(model), model_names(option.models));
}

// An option of another loss is a mistake, unless it asks for nothing, or it stands in a config
// whose loss a flag has replaced.
void check_loss_uses(const Setting& setting, const Options& options, const Options& defaults,
                     bool loss_from_flag) {
  const Option& option = find_option(setting.key);
  if (option.applies_to(options.loss) || (setting.from_config && loss_from_flag)) return;
  const auto value = option.field.get(options);
  if (value == option.field.get(defaults) || value == OptionField::Texts{"0"}) return;
  throw UsageError("{}: not an option of loss {}, only of {}; remove it or change the loss",
                   setting.origin, name_of(options.loss), loss_names(option.losses));
}

std::string origin_of(std::string_view key, const LatestSettings& latest) {
  return latest.contains(key) ? latest.at(key)->origin : std::string(key);
}

// The defaults that `compatible: fasttext` changes. Its files have a row for every bucket.
void adopt_fasttext_rules(Options& defaults) {
  defaults.tokenizer = TokenizerKind::ascii;
  defaults.tree = "huffman";
  if (defaults.model == ModelKind::classifier) defaults.buckets = 500'000;
}

void check_fasttext_can_hold(const Options& options, const LatestSettings& latest) {
  const auto refuse = [&](bool asked, std::string_view key, std::string_view cure) {
    if (!asked) return;
    throw UsageError("{}: fastText's format cannot hold this; use {}, or leave out `compatible`",
                     origin_of(key, latest), cure);
  };
  refuse(options.tokenizer == TokenizerKind::words, "tokenizer", "ascii");
  if (options.model != ModelKind::classifier) return;
  refuse(options.head == HeadKind::linear, "head", "low_rank");
  refuse(options.binary_loss == BinaryLoss::squared_hinge, "binary_loss", "logistic");
  refuse(options.tree != "huffman", "tree", "huffman");
}

void check_combination(const Options& options, const LatestSettings& latest) {
  const auto origin = [&](std::string_view key) { return origin_of(key, latest); };
  if (options.position_weights && options.window == kWholeRecord) {
    throw UsageError("{}: a basket has no order; leave this out, or give a window",
                     origin("position_weights"));
  }
  const bool as_fasttext = options.compatible == Compatibility::fasttext;
  if (as_fasttext) check_fasttext_can_hold(options, latest);
  const uint32_t more_losses = as_fasttext ? set_of(LossKind::negative_sampling) : 0;
  if (((losses_of(options.model) | more_losses) & set_of(options.loss)) == 0) {
    throw UsageError("{}: model {} cannot use {}; choose one of {}", origin("loss"),
                     name_of(options.model), name_of(options.loss),
                     loss_names(losses_of(options.model)));
  }
  if (options.negatives == 0 && options.loss != LossKind::automatic &&
      find_option("negatives").applies_to(options.loss)) {
    throw UsageError("{}: loss {} needs 1 or more; hsigmoid trains without negatives",
                     origin("negatives"), name_of(options.loss));
  }
  if (options.window == kWholeRecord && options.model == ModelKind::lm) {
    throw UsageError("{}: a next-word model reads words in order; give a number in place of all",
                     origin("window"));
  }
}

}  // namespace

void apply_setting(const Setting& setting, Options& options) {
  try {
    const OptionField& field = find_option(setting.key).field;
    if (field.shape != OptionField::Shape::list && setting.values.size() != 1) {
      throw UsageError("expected one value, but found a list of {}", setting.values.size());
    }
    field.set(options, setting.values);
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", setting.origin, error.marked());
  }
}

Options resolve_options(const Settings& settings, Options (*defaults)(ModelKind)) {
  LatestSettings latest;
  Options named;
  for (const Setting& setting : settings) {
    apply_setting(setting, named);
    latest[find_option(setting.key).key] = &setting;
  }

  Options base = defaults(named.model);
  base.model = named.model;
  if (named.compatible == Compatibility::fasttext) adopt_fasttext_rules(base);
  Options options = base;
  for (const auto& [key, setting] : latest) {
    check_model_uses(*setting, options.model);
    if (!asks_for_default(*setting)) apply_setting(*setting, options);
  }
  check_combination(options, latest);
  const bool loss_from_flag = latest.contains("loss") && !latest["loss"]->from_config;
  for (const auto& [key, setting] : latest)
    check_loss_uses(*setting, options, base, loss_from_flag);
  return options;
}

std::vector<OptionDifference> differences(const Options& first, const Options& second) {
  const auto shown = [](const OptionField::Texts& texts) {
    const std::vector<std::string_view> views(texts.begin(), texts.end());
    return texts.empty() ? "unset" : printable(join_names(views));
  };
  std::vector<OptionDifference> found;
  for (const Option& option : option_list()) {
    if (option.group == OptionGroup::files || option.group == OptionGroup::run) continue;
    if (!option.applies_to(first) || !option.applies_to(second)) continue;
    const auto a = portable_values(option, first);
    const auto b = portable_values(option, second);
    if (a != b) found.push_back({std::string(option.key), shown(a), shown(b)});
  }
  return found;
}

}  // namespace wordkiln
