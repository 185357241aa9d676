#include "wordkiln/io/json_document.h"

#include <algorithm>
#include <optional>

#include "wordkiln/base/strings.h"
#include "wordkiln/io/fields.h"
#include "wordkiln/io/json_object.h"
#include "wordkiln/io/json_scan.h"
#include "wordkiln/io/labels.h"
#include "wordkiln/io/limits.h"
#include "wordkiln/io/record_parser.h"

namespace wordkiln {
namespace {

using namespace json_scan;

// An object that is longer than this, and holds a list of texts, is not taken for one record.
constexpr size_t kLongestDoubt = 8 * kMebibyte;

struct List {
  std::string key;
  size_t start;  // after its bracket
  bool has_text;
};

// As much of an object as `text` holds from `at`, where a member begins.
struct Outline {
  Outline(std::string_view text, size_t at, const InputOptions& options) {
    while (const auto member = next_member(text, at)) {
      const std::string key(member->key);
      at = member->value;
      const size_t item = after_spaces(text, at + 1);
      if (byte_at(text, at) == '[' && byte_at(text, item) == '{') {
        lists.push_back({key, at + 1, has_text(text, item, options)});
      } else {
        other_keys.push_back(key);
      }
      at = end_of_value(text, at);
    }
    at = after_comma(text, at);
    if (byte_at(text, at) == '}') end = at + 1;
  }

  bool has_text(std::string_view text, size_t item, const InputOptions& options) {
    if (!object.parse(text.substr(item, end_of_value(text, item) - item)).empty()) return false;
    std::vector<std::string> paths;
    for (const JsonObject::Field& field : object.fields()) paths.push_back(field.path);
    return find_text_field(paths, options) != TextField::absent;
  }

  JsonObject object;
  std::vector<List> lists;  // of objects
  std::vector<std::string> other_keys;
  size_t end = kCut;
};

bool leads_through(std::string_view path, const std::string& key) {
  return path.starts_with(key + '.');
}

bool is_named(const std::string& key, const InputOptions& options) {
  return !options.text_field.empty() && leads_through(options.text_field[0], key);
}

// The list of records in the object that the input begins with, unless that is itself a record.
std::optional<List> find_wrapped_list(LineReader& lines, const InputOptions& options) {
  for (const size_t size : {kLongestDoubt, kLongestRecord}) {
    const std::string_view text = lines.peek(size);
    const Outline outline(text, after_spaces(text, 0) + 1, options);
    const TextField own_text = find_text_field(outline.other_keys, options);
    if (own_text == TextField::sure || after_spaces(text, outline.end) < text.size()) break;
    const auto list = std::find_if(
        outline.lists.begin(), outline.lists.end(),
        [&](const List& found) { return found.has_text || is_named(found.key, options); });
    if (list != outline.lists.end()) return *list;
    if (text.size() == kLongestDoubt) continue;
    if (own_text == TextField::absent && outline.lists.size() == 1) return outline.lists.front();
    break;
  }
  return std::nullopt;
}

}  // namespace

bool is_json_document(LineReader& lines, const InputOptions& options, bool may_be_one_line) {
  const std::string_view text = lines.unread().substr(after_spaces(lines.unread(), 0));
  const std::string_view line = trim(text.substr(0, find_line_ending(text)));
  if (line.starts_with('[')) {
    const char item = byte_at(text, after_spaces(text, 1));
    return item == '{' || item == '[' || line == "[";
  }
  if (!line.starts_with('{')) return false;
  const char next = byte_at(text, after_spaces(text, line.size()));
  const bool is_whole_line = find_line_ending(text) < text.size();
  if (is_whole_line && end_of_value(line, 0) == kCut) {
    if (std::string_view("{[,").find(line.back()) == std::string_view::npos) return false;
    return next != '{' || find_wrapped_list(lines, options);
  }
  return may_be_one_line && next == '\0' && find_wrapped_list(lines, options);
}

JsonDocument::JsonDocument(LineReader& lines, const InputOptions& options)
    : lines_(lines), options_(options) {
  const size_t start = skip_spaces();
  const char first = byte_at(lines.unread(), start);
  const auto list = first == '{' ? find_wrapped_list(lines, options) : std::nullopt;
  is_list_ = first == '[' || list;
  if (is_list_) preamble_ = lines.take(list ? list->start : start + 1);
  if (!list) return;
  key_ = list->key;
  key_was_named_ = is_named(key_, options);
  const auto shorten = [&](std::string& path) {
    if (leads_through(path, key_)) path.erase(0, key_.size() + 1);
  };
  std::ranges::for_each(options_.text_field, shorten);
  if (!options_.label_columns.empty() && leads_through(options_.label_columns[0], key_))
    options_.label_columns = label_column_names(options_);
  std::ranges::for_each(options_.label_columns, shorten);
  for (auto* path : {&options_.label_field, &options_.id_field, &options_.weight_field,
                     &options_.group_by, &options_.order_by})
    shorten(*path);
}

bool JsonDocument::next(Item& item) {
  if (done_) return false;
  size_t start = skip_spaces();
  if (byte_at(lines_.unread(), start) == ',') {
    lines_.take(start + 1);
    start = skip_spaces();
  }
  if (is_list_ ? byte_at(lines_.unread(), start) == ']' : start == lines_.unread().size()) {
    finish();
    return false;
  }
  const size_t end = find_end_of_value(start);
  const std::string_view spaces = lines_.unread().substr(0, start);
  item.line = lines_.line_number() + 1 + std::count(spaces.begin(), spaces.end(), '\n');
  done_ = end == kCut;
  item.text = lines_.take(done_ ? lines_.unread().size() : end);
  item.problem = done_
                     ? "the JSON does not end: it is cut short, or a quote or a bracket is missing"
                     : lines_.problem();
  return true;
}

std::vector<std::string_view> JsonDocument::sample() {
  const std::string_view text = lines_.peek(kDetectionBytes);
  std::vector<std::string_view> items;
  for (size_t at = after_spaces(text, 0), end = 0;
       byte_at(text, at) == '{' && (end = end_of_value(text, at)) != kCut;
       at = after_comma(text, end)) {
    items.push_back(text.substr(at, end - at));
  }
  return items;
}

// The offset of the first unread byte that is not a space, or the size of what is left.
size_t JsonDocument::skip_spaces() {
  size_t at = after_spaces(lines_.unread(), 0);
  while (at == lines_.unread().size() && lines_.peek(at + 1).size() > at) {
    if (at > kLongestRecord) throw lines_.error(lines_.line_number() + 1, record_too_long());
    at = after_spaces(lines_.unread(), at);
  }
  return at;
}

size_t JsonDocument::find_end_of_value(size_t start) {
  while (true) {
    const size_t size = lines_.unread().size();
    const size_t end = end_of_value(lines_.unread(), start);
    if (std::min(end, size) > kLongestRecord) {
      throw lines_.error(lines_.line_number() + 1, record_too_long());
    }
    if (end != kCut || lines_.peek(std::min(2 * size, kLongestRecord) + 1).size() == size)
      return end;
  }
}

void JsonDocument::finish() {
  done_ = true;
  epilogue_ = lines_.peek(kLongestRecord);
  if (!is_list_) return;
  const uint64_t line = lines_.line_number() + 1;
  size_t end = after_spaces(epilogue_, 0) + 1;
  if (preamble_.find('{') != std::string::npos) {
    const Outline rest(epilogue_, end, options_);
    for (const List& other : rest.lists) {
      if (!other.has_text || key_was_named_) continue;
      throw lines_.error(line, message("both {} and {} hold records; choose one with a path, as in "
                                       "$text_field {}.text",
                                       quote(key_), quote(other.key), printable(key_)));
    }
    end = rest.end;
  }
  if (after_spaces(epilogue_, end) == epilogue_.size()) return;
  throw lines_.error(
      line, message("the JSON does not end after its list of records; if each line "
                    "is a record pass $input_format jsonl, or else convert it with jq -c '.{}[]'",
                    key_.empty() ? "" : fmt::format("[\"{}\"]", printable(key_))));
}

}  // namespace wordkiln
