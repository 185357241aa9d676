#include "wordkiln/io/fields.h"

#include <algorithm>
#include <cfloat>

#include "wordkiln/base/strings.h"

namespace wordkiln {
namespace {

// The usual names of a part of a record. A sure one wins over any number of likely ones.
struct UsualNames {
  std::string_view part;
  std::string_view sure;
  std::string_view likely;
};

constexpr UsualNames kTextNames{
    "text", "text texts",
    "sentence content body message utterance query question review comment tweet document "
    "description title headline abstract prompt tokens words items"};
constexpr UsualNames kLabelNames{
    "label", "label labels",
    "category categories class classes intent tag tags target topic topics sentiment"};

bool is_among(std::string_view name, std::string_view list) {
  for (std::string_view word = take_word(list); !word.empty(); word = take_word(list)) {
    if (same_field_name(name, word)) return true;
  }
  return false;
}

bool is_usual(std::string_view name, const UsualNames& usual) {
  return is_among(name, usual.sure) || is_among(name, usual.likely);
}

class FieldChooser {
 public:
  FieldChooser(std::span<const std::string> names, std::string_view place)
      : names_(names), place_(place), taken_(names.size()) {}

  std::optional<size_t> named(std::string_view wanted, std::string_view part) {
    if (wanted.empty()) return std::nullopt;
    auto found = matching([&](size_t i) { return names_[i] == wanted; });
    if (found.empty()) {
      found = matching([&](size_t i) { return same_field_name(names_[i], wanted); });
    }
    if (found.size() != 1) {
      throw Error("{}: {} field is named {}; give {} one of {}", place_,
                  found.empty() ? "no" : "more than one", quote(wanted),
                  marked_key(std::string(part) + "_field"), list_names(names_));
    }
    return take(found.front());
  }

  std::optional<size_t> usual(const UsualNames& usual) {
    for (const std::string_view list : {usual.sure, usual.likely}) {
      const auto found =
          matching([&](size_t i) { return !taken_[i] && is_among(names_[i], list); });
      if (found.size() > 1) throw unclear(usual);
      if (found.size() == 1) return take(found.front());
    }
    return std::nullopt;
  }

  size_t only_one_left(const UsualNames& usual, const UsualNames& other) {
    const auto found = matching([&](size_t i) {
      return !taken_[i] && !is_index_name(names_[i]) && !is_usual(names_[i], other);
    });
    if (found.size() != 1) throw unclear(usual);
    return take(found.front());
  }

 private:
  template <class Test>
  std::vector<size_t> matching(Test test) const {
    std::vector<size_t> found;
    for (size_t i = 0; i < names_.size(); ++i) {
      if (test(i)) found.push_back(i);
    }
    return found;
  }

  size_t take(size_t field) {
    taken_[field] = true;
    return field;
  }

  Error unclear(const UsualNames& usual) const {
    return Error("{}: cannot tell which field holds the {}; give {} one of {}", place_, usual.part,
                 marked_key(std::string(usual.part) + "_field"), list_names(names_));
  }

  std::span<const std::string> names_;
  std::string_view place_;
  std::vector<bool> taken_;
};

}  // namespace

bool names_a_field(const InputOptions& options) {
  return !options.text_field.empty() || !options.label_field.empty() || !options.id_field.empty() ||
         !options.weight_field.empty();
}

bool same_field_name(std::string_view name, std::string_view wanted) {
  name = trim(name);
  wanted = trim(wanted);
  return std::equal(name.begin(), name.end(), wanted.begin(), wanted.end(),
                    [](char a, char b) { return ascii_lower(a) == ascii_lower(b); });
}

size_t count_known_fields(std::span<const std::string> names, const InputOptions& options) {
  std::vector<std::string> named = options.text_field;
  named.insert(named.end(), {options.label_field, options.id_field, options.weight_field});
  return std::count_if(names.begin(), names.end(), [&](const std::string& name) {
    if (trim(name).empty()) return false;
    return is_usual(name, kTextNames) || is_usual(name, kLabelNames) ||
           std::any_of(named.begin(), named.end(),
                       [&](const std::string& wanted) { return same_field_name(name, wanted); });
  });
}

bool is_index_name(std::string_view name) {
  return trim(name).empty() || is_among(name, "id idx index #") || name.starts_with("Unnamed: ");
}

Fields choose_fields(std::span<const std::string> names, const InputOptions& options,
                     Reading reading, std::string_view place) {
  FieldChooser chooser(names, place);
  const bool labelled = reading == Reading::labelled;
  Fields fields;
  for (const std::string& wanted : options.text_field) {
    if (const auto field = chooser.named(wanted, "text")) fields.text.push_back(*field);
  }
  fields.id = chooser.named(options.id_field, "id");
  if (labelled) {
    fields.weight = chooser.named(options.weight_field, "weight");
    fields.label = chooser.named(options.label_field, "label");
    if (!fields.label) fields.label = chooser.usual(kLabelNames);
  }
  if (fields.text.empty()) {
    const auto usual = chooser.usual(kTextNames);
    fields.text.push_back(usual ? *usual : chooser.only_one_left(kTextNames, kLabelNames));
  }
  if (labelled && !fields.label) fields.label = chooser.only_one_left(kLabelNames, kTextNames);
  return fields;
}

std::string list_names(std::span<const std::string> names) {
  constexpr size_t kMostShown = 30;
  std::string list;
  for (const std::string& name : names.first(std::min(names.size(), kMostShown))) {
    list += (list.empty() ? "" : ", ") + quote(name);
  }
  if (names.size() > kMostShown) list += fmt::format(" and {} more", names.size() - kMostShown);
  return names.empty() ? "its fields, of which there are none" : list;
}

void add_text(Record& record, std::string_view text) {
  text = trim(text);
  if (text.empty()) return;
  if (!record.text.empty()) record.text += ' ';
  const size_t start = record.text.size();
  record.text += text;
  for (const char newline : {'\n', '\r'}) {
    for (size_t at = start; (at = record.text.find(newline, at)) != std::string::npos;) {
      record.text[at] = ' ';
    }
  }
}

void add_labels(Record& record, std::string_view field, std::string_view separator) {
  while (!field.empty()) {
    std::string_view label = separator.empty() ? field : field.substr(0, field.find(separator));
    field.remove_prefix(std::min(label.size() + separator.size(), field.size()));
    if (!separator.empty()) label = trim(label);
    if (label.starts_with(kLabelPrefix)) label.remove_prefix(kLabelPrefix.size());
    if (!trim(label).empty()) record.labels.emplace_back(label);
  }
}

std::string set_weight(Record& record, std::string_view field, bool decimal_comma) {
  std::string text(trim(field));
  if (text.empty()) return {};
  if (const size_t comma = text.find(','); comma != std::string::npos) {
    const bool may_be_thousands = comma > 0 && text.front() != '0' && text.size() == comma + 4;
    if (may_be_thousands && !decimal_comma) {
      return fmt::format("the weight {} is ambiguous; write it without a comma", quote(text));
    }
    text[comma] = '.';
  }
  const auto weight = parse_number<double>(text);
  if (!weight || *weight < 0 || *weight > FLT_MAX) {
    return fmt::format("the weight {} is not a number of 0 or more", quote(field));
  }
  record.weight = static_cast<float>(*weight);
  return {};
}

}  // namespace wordkiln
