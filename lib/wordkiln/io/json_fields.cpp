#include "wordkiln/io/json_fields.h"

#include <algorithm>

#include "wordkiln/io/labels.h"

namespace wordkiln {

using Kind = JsonObject::Kind;

void JsonPaths::learn(const JsonObject& object) {
  for (const JsonObject::Field& field : object.fields()) {
    const std::string parent = field.path.substr(0, field.parent_size);
    const bool is_gathered = field.kind == Kind::gathered;
    if (known_.insert(field.path).second) paths_.push_back({field.path, parent, is_gathered});
    if (parent.empty() || is_gathered) continue;
    const bool is_share = field.kind == Kind::null ||
                          (field.kind == Kind::scalar && parse_share(field.values.front()));
    holds_only_shares_.emplace(parent, true).first->second &= is_share;
  }
}

JsonFields JsonPaths::choose(const InputOptions& options, Reading reading,
                             std::string_view place) const {
  std::vector<std::string> names;
  for (const Path& path : paths_) {
    if (!path.is_gathered) names.push_back(path.name);
  }
  Fields chosen;
  try {
    chosen = choose_fields(names, options, reading, place);
  } catch (const Error&) {
    names = names_with_maps(options);
    chosen = choose_fields(names, options, reading, place);
  }

  JsonFields fields;
  const auto name = [&](size_t field) {
    fields.reach_into_lists |= std::any_of(paths_.begin(), paths_.end(), [&](const Path& path) {
      return path.is_gathered && path.name == names[field];
    });
    return names[field];
  };
  for (const size_t field : chosen.text) fields.text.push_back(name(field));
  for (const size_t field : chosen.label_columns) fields.label_columns.push_back(name(field));
  if (chosen.label) fields.label = name(*chosen.label);
  if (chosen.id) fields.id = name(*chosen.id);
  if (chosen.order) fields.order = name(*chosen.order);
  if (chosen.weight) fields.weight = name(*chosen.weight);
  return fields;
}

// A map of shares counts as one field. Its keys, and those in lists of objects, count only if the
// options name them.
std::vector<std::string> JsonPaths::names_with_maps(const InputOptions& options) const {
  const std::vector<std::string> named = named_fields(options);
  std::vector<std::string> names;
  std::set<std::string_view> listed;
  for (const Path& path : paths_) {
    const auto parent = holds_only_shares_.find(path.parent);
    const bool is_named = std::any_of(named.begin(), named.end(), [&](const std::string& wanted) {
      return same_field_name(path.name, wanted);
    });
    if (path.is_gathered && !is_named) continue;
    const bool in_map = !is_named && parent != holds_only_shares_.end() && parent->second;
    const std::string& name = in_map ? path.parent : path.name;
    if (listed.insert(name).second) names.push_back(name);
  }
  return names;
}

}  // namespace wordkiln
