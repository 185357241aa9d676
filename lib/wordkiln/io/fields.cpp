#include "wordkiln/io/fields.h"

#include <algorithm>
#include <cfloat>
#include <set>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/labels.h"

namespace wordkiln {
namespace {

// The usual names of a part of a record. A sure one wins over any number of likely ones.
struct UsualNames {
  std::string_view sure;
  std::string_view likely;
};

constexpr UsualNames kTextNames{
    "text texts",
    "sentence content body message utterance query question review comment tweet document "
    "description title headline abstract prompt tokens words items"};
constexpr UsualNames kLabelNames{
    "label labels",
    "category categories class classes intent tag tags target topic topics sentiment"};
constexpr UsualNames kScoreNames{"score", "grade rating stars"};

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
  FieldChooser(std::span<const std::string> names, Reading reading, std::string_view place)
      : names_(names), reading_(reading), place_(place), taken_(names.size()) {}

  // `option` is how a message names the one that gave `wanted`.
  std::optional<size_t> named(std::string_view wanted, std::string_view option) {
    if (wanted.empty()) return std::nullopt;
    const auto found = with_name(wanted);
    if (found.size() != 1) {
      throw Error("{}: {} field is named {}; give {} one of {}", place_,
                  found.empty() ? "no" : "more than one", quote(wanted), option,
                  list_names(names_));
    }
    return take(found.front());
  }

  // Keeps a field that is not read, and need not be there, from being taken for the text.
  void set_aside(std::string_view name) {
    for (const size_t field : with_name(name)) take(field);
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
  std::vector<size_t> with_name(std::string_view wanted) const {
    auto found = matching([&](size_t i) { return names_[i] == wanted; });
    if (!found.empty()) return found;
    return matching([&](size_t i) { return same_field_name(names_[i], wanted); });
  }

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
    if (&usual == &kTextNames) {
      return Error("{}: cannot tell which field holds the text; give $text_field one of {}", place_,
                   list_names(names_));
    }
    if (reading_ == Reading::scored) {
      return Error("{}: cannot tell which field holds the score; give $label_field one of {}",
                   place_, list_names(names_));
    }
    return Error(
        "{}: cannot tell which field holds the label; give $label_field one of {}, or list in "
        "$label_columns those that hold 0 or 1",
        place_, list_names(names_));
  }

  std::span<const std::string> names_;
  Reading reading_;
  std::string_view place_;
  std::vector<bool> taken_;
};

}  // namespace

std::vector<std::string> named_fields(const InputOptions& options,
                                      std::span<const std::string> names) {
  std::vector<std::string> named;
  if (!has_label_field(options)) named = label_column_names(options, names);
  named.insert(named.end(), options.text_field.begin(), options.text_field.end());
  for (const std::string* name :
       {&options.label_field, &id_field_of(options), &options.weight_field, &options.order_by}) {
    if (!name->empty()) named.push_back(*name);
  }
  return named;
}

TextField find_text_field(std::span<const std::string> names, const InputOptions& options) {
  TextField found = TextField::absent;
  for (const std::string& name : names) {
    for (const std::string& wanted : options.text_field) {
      if (same_field_name(name, wanted)) return TextField::sure;
    }
    if (!options.text_field.empty()) continue;
    if (is_among(name, kTextNames.sure)) return TextField::sure;
    if (is_among(name, kTextNames.likely)) found = TextField::likely;
  }
  return found;
}

bool same_field_name(std::string_view name, std::string_view wanted) {
  name = trim(name);
  wanted = trim(wanted);
  return std::equal(name.begin(), name.end(), wanted.begin(), wanted.end(),
                    [](char a, char b) { return ascii_lower(a) == ascii_lower(b); });
}

size_t count_known_fields(std::span<const std::string> names, const InputOptions& options) {
  std::set<std::string> named;
  for (const std::string& name : named_fields(options, names))
    named.insert(ascii_lower(trim(name)));
  return std::count_if(names.begin(), names.end(), [&](const std::string& name) {
    if (trim(name).empty()) return false;
    return is_usual(name, kTextNames) || is_usual(name, kLabelNames) ||
           named.contains(ascii_lower(trim(name)));
  });
}

bool is_index_name(std::string_view name) {
  return trim(name).empty() || is_among(name, "id idx index #") || name.starts_with("Unnamed: ");
}

Fields choose_fields(std::span<const std::string> names, const InputOptions& options,
                     Reading reading, std::string_view place) {
  FieldChooser chooser(names, reading, place);
  const bool labelled = has_targets(reading);
  const bool needs_label = labelled && has_label_field(options);
  Fields fields;
  for (const std::string& wanted : options.text_field) {
    const auto field = chooser.named(wanted, message("$text_field"));
    if (field) fields.text.push_back(*field);
  }
  fields.id = chooser.named(id_field_of(options),
                            marked_key(options.group_by.empty() ? "id_field" : "group_by"));
  fields.order = chooser.named(options.order_by, message("$order_by"));
  if (labelled) fields.weight = chooser.named(options.weight_field, message("$weight_field"));
  if (needs_label) {
    fields.label = chooser.named(options.label_field, message("$label_field"));
    if (!fields.label && reading == Reading::scored) fields.label = chooser.usual(kScoreNames);
    if (!fields.label) fields.label = chooser.usual(kLabelNames);
  } else if (labelled) {
    for (const std::string& wanted : label_column_names(options, names)) {
      fields.label_columns.push_back(*chooser.named(wanted, message("$label_columns")));
    }
  } else {
    for (const std::string& name : named_fields(options, names)) chooser.set_aside(name);
  }
  if (fields.text.empty()) {
    const auto usual = chooser.usual(kTextNames);
    fields.text.push_back(usual ? *usual : chooser.only_one_left(kTextNames, kLabelNames));
  }
  if (needs_label && !fields.label) fields.label = chooser.only_one_left(kLabelNames, kTextNames);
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

std::string read_number(std::string_view what, std::string_view field, bool decimal_comma,
                        std::optional<double>& number) {
  std::string text(trim(field));
  if (const size_t comma = text.find(','); comma != std::string::npos) {
    const size_t first = text.find_first_not_of("+-");
    const bool may_be_thousands = comma > first && text[first] != '0' && text.size() == comma + 4;
    if (may_be_thousands && !decimal_comma) {
      return fmt::format("the {} {} is ambiguous; write it without a comma", what, quote(text));
    }
    text[comma] = '.';
  }
  number = parse_number<double>(text);
  return number ? "" : fmt::format("the {} {} is not a number", what, quote(field));
}

std::string set_weight(Record& record, std::string_view field, bool decimal_comma) {
  if (trim(field).empty()) return {};
  std::optional<double> weight;
  std::string problem = read_number("weight", field, decimal_comma, weight);
  if (!weight) return problem;
  if (*weight < 0 || *weight > FLT_MAX) {
    return fmt::format("the weight {} is not a number of 0 or more", quote(field));
  }
  record.weight = static_cast<float>(*weight);
  return {};
}

}  // namespace wordkiln
