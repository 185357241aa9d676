#include "wordkiln/filter/steps_file.h"

#include <yaml-cpp/yaml.h>

#include <set>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/options/config_file.h"
#include "wordkiln/options/values.h"

namespace wordkiln {
namespace {

constexpr std::string_view kFileKeys[] = {"steps", "annotate", "annotate_in"};
constexpr std::string_view kStepKeys[] = {"name", "model", "label", "min",
                                          "max",  "top",   "keep",  "drop"};
constexpr auto kConditionKeys = std::span(kStepKeys).subspan(2);

template <class Parse>
auto at_origin(const Setting& setting, Parse parse) {
  try {
    return parse();
  } catch (const UsageError& error) {
    throw UsageError("{}: {}", setting.origin.empty() ? marked_key(setting.key) : setting.origin,
                     error.marked());
  }
}

std::string_view known_key(std::string_view key, std::span<const std::string_view> keys) {
  for (const std::string_view known : keys) {
    if (same_name(key, known)) return known;
  }
  throw UsageError("unknown key{}; there are {}", did_you_mean(key, keys), join_names(keys));
}

const std::string& only_value(const Setting& setting) {
  if (setting.values.size() != 1 || setting.values.front().empty())
    throw UsageError("expected one value");
  return setting.values.front();
}

// LABEL:0.65, or LABEL alone. A label may itself hold a colon.
FilterRule parse_rule(std::string_view text, const Vocabulary& labels) {
  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos || labels.find(text) != Vocabulary::kAbsent)
    return {std::string(text)};
  const auto threshold = parse_number<double>(text.substr(colon + 1));
  if (threshold && *threshold >= 0 && *threshold <= 1)
    return {std::string(text.substr(0, colon)), static_cast<float>(*threshold)};
  throw UsageError("expected a label and a probability from 0 to 1, such as en:0.65, not {}",
                   quote(text));
}

double parse_top(std::string_view text) {
  const bool is_percent = text.ends_with('%');
  const double number =
      parse_number<double>(trim(text.substr(0, text.size() - (is_percent ? 1 : 0)))).value_or(0);
  const double share = is_percent ? number / 100 : number;
  if (share > 0 && share <= 1) return share;
  throw UsageError("expected a share above 0, such as 10% or 0.1, but found {}", quote(text));
}

void set_condition(const Setting& setting, const Vocabulary& labels, FilterConditions& conditions) {
  const std::string_view key = known_key(setting.key, kConditionKeys);
  if (key == "keep" || key == "drop") {
    for (const std::string& value : setting.values)
      (key == "keep" ? conditions.keep : conditions.drop).push_back(parse_rule(value, labels));
  } else if (key == "label") {
    conditions.label = only_value(setting);
  } else if (key == "top") {
    conditions.top = parse_top(only_value(setting));
  } else if (const auto bound = parse_number<float>(only_value(setting))) {
    (key == "min" ? conditions.min : conditions.max) = bound;
  } else {
    throw UsageError("expected a number, such as 0.65, but found {}", quote(only_value(setting)));
  }
}

class StepsFile {
 public:
  explicit StepsFile(const std::string& path) : path_(path) {}

  std::vector<WrittenStep> read(FilterOptions& options) const {
    std::vector<WrittenStep> steps;
    for (const auto& [setting, value] : entries_of(load(), kFileKeys)) {
      if (setting.key == "steps") {
        if (!value.IsSequence())
          throw UsageError("{}: expected a list, with `- ` before each step", setting.origin);
        for (const YAML::Node& step : value) steps.push_back(read_step(step));
      } else if (setting.key == "annotate_in") {
        options.annotate_in = scalar(setting, value);
      } else {
        const std::string text = scalar(setting, value);
        options.annotate = at_origin(setting, [&] { return parse_switch(text); });
      }
    }
    if (steps.empty()) throw UsageError("{}: there are no `steps`", printable(path_));
    return steps;
  }

 private:
  YAML::Node load() const {
    try {
      const std::vector<YAML::Node> documents = YAML::LoadAll(read_config_text(path_));
      if (documents.size() > 1 && !documents[1].IsNull())
        throw UsageError("{}: this is a second YAML document; remove the `---` above it",
                         place(documents[1].Mark()));
      return documents.empty() ? YAML::Node() : documents[0];
    } catch (const YAML::Exception& error) {
      throw UsageError("{}: not valid YAML ({})", place(error.mark), printable(error.msg));
    }
  }

  std::string place(const YAML::Mark& mark) const {
    return fmt::format("{}:{}", printable(path_), std::max(mark.line, 0) + 1);
  }

  std::vector<std::pair<Setting, YAML::Node>> entries_of(
      const YAML::Node& map, std::span<const std::string_view> keys) const {
    if (!map.IsMap()) {
      throw UsageError("{}: expected `key: value`, with the keys {}", place(map.Mark()),
                       join_names(keys));
    }
    std::vector<std::pair<Setting, YAML::Node>> entries;
    std::set<std::string> seen;
    for (const auto& entry : map) {
      Setting setting{entry.first.Scalar()};
      setting.origin = fmt::format("{}: {}", place(entry.first.Mark()), printable(setting.key));
      setting.key = at_origin(setting, [&] { return known_key(setting.key, keys); });
      if (!seen.insert(setting.key).second)
        throw UsageError("{}: this is given twice; keep one", setting.origin);
      entries.emplace_back(setting, entry.second);
    }
    return entries;
  }

  static std::string scalar(const Setting& setting, const YAML::Node& node) {
    if (!node.IsScalar()) throw UsageError("{}: expected one value", setting.origin);
    return node.Scalar();
  }

  // A value, a list of them, or rules as {en: 0.65}.
  static void add_values(const YAML::Node& node, Setting& setting, bool may_be_list = true) {
    if (node.IsSequence() && may_be_list) {
      for (const YAML::Node& item : node) add_values(item, setting, false);
    } else if (node.IsMap()) {
      for (const auto& rule : node)
        setting.values.push_back(scalar(setting, rule.first) + ':' + scalar(setting, rule.second));
    } else {
      setting.values.push_back(scalar(setting, node));
    }
  }

  WrittenStep read_step(const YAML::Node& node) const {
    WrittenStep step;
    for (auto& [setting, value] : entries_of(node, kStepKeys)) {
      if (setting.key == "name") {
        step.name = scalar(setting, value);
      } else if (setting.key == "model") {
        step.model = path_from_config(scalar(setting, value), path_);
      } else {
        add_values(value, setting);
        if (setting.values.empty()) throw UsageError("{}: the list is empty", setting.origin);
        step.conditions.push_back(setting);
      }
    }
    if (step.model.empty()) throw UsageError("{}: this step has no `model`", place(node.Mark()));
    return step;
  }

  const std::string& path_;
};

}  // namespace

FilterConditions read_conditions(const Settings& settings, const Vocabulary& labels) {
  FilterConditions conditions;
  for (const Setting& setting : settings)
    at_origin(setting, [&] { set_condition(setting, labels, conditions); });
  return conditions;
}

std::vector<WrittenStep> read_steps_file(const std::string& path, FilterOptions& options) {
  return StepsFile(path).read(options);
}

}  // namespace wordkiln
