#include "wordkiln/io/labels.h"

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/record_reader.h"

namespace wordkiln {
namespace {

constexpr std::string_view kBrackets = "[]{}()";

// Removes from `text` what comes before `separator`, and that too, and returns the former.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + separator.size(), text.size()));
  return trim(part);
}

std::optional<std::string_view> inside_brackets(std::string_view text) {
  text = trim(text);
  if (text.starts_with("c(")) text.remove_prefix(1);
  for (size_t pair = 0; pair < kBrackets.size(); pair += 2) {
    if (text.starts_with(kBrackets[pair]) && text.ends_with(kBrackets[pair + 1])) {
      return trim(text.substr(1, text.size() - 2));
    }
  }
  return std::nullopt;
}

// `text` begins with a quote.
std::optional<std::string> take_quoted(std::string_view& text) {
  std::string item;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == text.front()) {
      text = trim(text.substr(at + 1));
      return item;
    }
    if (text[at] == '\\' && text.substr(at + 1, 1).find_first_of("\\\"'") == 0) ++at;
    item += text[at];
  }
  return std::nullopt;
}

// NumPy puts only spaces between the numbers of a list.
std::string_view separator_in(std::string_view items) {
  return items.find_first_not_of("0123456789+-. \n") == std::string_view::npos &&
                 items.find(' ') != std::string_view::npos
             ? " "
             : ",";
}

bool looks_like_map(std::string_view field) {
  return trim(field).starts_with('{') && (field.find("\":") != std::string_view::npos ||
                                          field.find("':") != std::string_view::npos);
}

// Empty if the label is blank.
std::string_view name_in(std::string_view label) {
  if (label.starts_with(kLabelPrefix)) label.remove_prefix(kLabelPrefix.size());
  return trim(label).empty() ? std::string_view() : label;
}

void add_share(Record& record, std::string_view label, float share) {
  if (!(label = name_in(label)).empty()) record.shares.push_back({std::string(label), share});
}

}  // namespace

void check_label_options(const InputOptions& options) {
  const bool names_field = !options.label_field.empty();
  const bool names_columns = !options.label_columns.empty();
  if (options.label_from == LabelFrom::positions) return;
  if (names_field && names_columns) {
    throw UsageError(
        "give $label_field or $label_columns; to name the positions of a list of 0 and 1, add "
        "$label_from positions");
  }
  if (options.label_from != LabelFrom::field && (names_field || names_columns)) {
    throw UsageError(
        "$label_from says where the labels are; leave out $label_field and $label_columns");
  }
  const bool is_text = options.text_field.empty() && options.input_format <= InputFormat::text;
  if (!is_text && options.label_from != LabelFrom::field && options.label_from != LabelFrom::file) {
    throw UsageError("this $label_from is for plain text; leave out $text_field and $input_format");
  }
}

std::string label_from_advice() {
  return message(
      "if a line's first word is its label pass $label_from first_word; for a folder or a file for "
      "each class, $label_from folder or $label_from file");
}

bool has_label_field(const InputOptions& options) {
  return options.label_from == LabelFrom::positions ||
         (options.label_from == LabelFrom::field && options.label_columns.empty());
}

std::vector<std::string> label_column_names(const InputOptions& options,
                                            std::span<const std::string> names) {
  std::vector<std::string> columns;
  for (std::string_view list : options.label_columns) {
    if (!list.empty() && std::find(names.begin(), names.end(), list) != names.end()) {
      columns.emplace_back(list);
      continue;
    }
    while (!list.empty()) {
      if (const auto name = take_until(list, ","); !name.empty()) columns.emplace_back(name);
    }
  }
  return columns;
}

std::string label_of_column(std::string_view column, const InputOptions& options) {
  const std::vector<std::string> names = label_column_names(options);
  if (std::find(names.begin(), names.end(), column) != names.end()) return std::string(column);
  const auto named = std::find_if(names.begin(), names.end(), [&](const std::string& name) {
    return same_field_name(column, name);
  });
  return named != names.end() ? *named : std::string(column);
}

std::optional<double> parse_share(std::string_view text) {
  std::string word = ascii_lower(trim(text));
  std::replace(word.begin(), word.end(), ',', '.');
  if (const auto number = parse_number<double>(word)) {
    return *number >= 0 && *number <= 1 ? number : std::nullopt;
  }
  for (const std::string_view yes : {"true", "t", "yes", "y", "x"}) {
    if (word == yes) return 1;
  }
  for (const std::string_view no : {"false", "f", "no", "n"}) {
    if (word == no) return 0;
  }
  return std::nullopt;
}

std::optional<std::vector<LabelShare>> parse_list(std::string_view text) {
  const auto inside = inside_brackets(text);
  if (!inside) return std::nullopt;
  const std::string_view separator = separator_in(*inside);
  std::vector<LabelShare> items;
  for (std::string_view rest = *inside; !rest.empty(); rest = trim(rest)) {
    if (!rest.starts_with('"') && !rest.starts_with('\'')) {
      const std::string_view item = take_until(rest, separator);
      if (item.find_first_of(kBrackets) != std::string_view::npos) return std::nullopt;
      items.push_back({std::string(item), 1});
      continue;
    }
    auto item = take_quoted(rest);
    std::optional<double> share = 1;
    if (rest.starts_with(':')) {
      share = parse_share(take_until(rest, ",").substr(1));
    } else if (rest.starts_with(',')) {
      rest.remove_prefix(1);
    }
    if (!item || !share) return std::nullopt;
    items.push_back({std::move(*item), static_cast<float>(*share)});
  }
  return items;
}

void add_label(Record& record, std::string_view label) {
  if (!(label = name_in(label)).empty()) record.labels.emplace_back(label);
}

void add_labels(Record& record, std::string_view field, std::string_view separator) {
  const bool takes_lists =
      !separator.empty() && (trim(separator).empty() || trim(separator) == ",");
  const bool is_map = looks_like_map(field);
  if (const auto items = takes_lists || is_map ? parse_list(field) : std::nullopt) {
    for (const auto& [label, share] : *items) {
      is_map ? add_share(record, label, share) : add_label(record, label);
    }
    return;
  }
  if (separator.empty()) return add_label(record, field);
  while (!field.empty()) add_label(record, take_until(field, separator));
}

std::string add_label_by_share(Record& record, std::string_view label, std::string_view share) {
  if (share == "0" || trim(share).empty()) return {};
  const auto value = parse_share(share);
  if (!value) {
    return fmt::format("expected 0, 1 or a share between them for the label {}, but found {}",
                       quote(label), quote(share));
  }
  add_share(record, label, static_cast<float>(*value));
  return {};
}

std::string add_labels_by_position(Record& record, std::span<const std::string_view> shares,
                                   std::span<const std::string> names) {
  if (!names.empty() && !shares.empty() && names.size() != shares.size()) {
    return message("$label_columns names {} labels, but the list has {} items", names.size(),
                   shares.size());
  }
  std::string problem;
  for (size_t i = 0; i < shares.size() && problem.empty(); ++i) {
    problem = add_label_by_share(record, names.empty() ? std::to_string(i) : names[i], shares[i]);
  }
  return problem;
}

std::vector<std::string_view> split_shares(std::string_view field) {
  constexpr std::string_view kGaps = ",;| \t\r\n";
  field = inside_brackets(field).value_or(field);
  std::vector<std::string_view> shares;
  for (size_t at = 0; (at = field.find_first_not_of(kGaps, at)) != std::string_view::npos;) {
    at += shares.emplace_back(field.substr(at, field.find_first_of(kGaps, at) - at)).size();
  }
  return shares;
}

void remove_repeats(std::vector<std::string>& labels) {
  constexpr size_t kMostUnsorted = 64;
  auto end = labels.end();
  if (labels.size() > kMostUnsorted) {
    std::sort(labels.begin(), end);
    end = std::unique(labels.begin(), end);
  } else {
    for (auto at = labels.begin(); at != end; ++at) end = std::remove(at + 1, end, *at);
  }
  labels.erase(end, labels.end());
}

}  // namespace wordkiln
