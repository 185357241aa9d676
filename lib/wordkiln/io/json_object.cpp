#include "wordkiln/io/json_object.h"

#include <simdjson.h>

#include <algorithm>

#include "wordkiln/base/error.h"
#include "wordkiln/base/strings.h"
#include "wordkiln/io/limits.h"

namespace wordkiln {
namespace {

namespace json = simdjson::ondemand;

constexpr size_t kLongestPath = 4096;

// Python writes NaN for a missing value.
bool is_missing(std::string_view token) { return token == "null" || token == "NaN"; }

// JSON's grammar for a number, whatever its size.
bool is_number(std::string_view token) {
  const auto take = [&](std::string_view one_of) {
    const bool found = !token.empty() && one_of.find(token.front()) != std::string_view::npos;
    if (found) token.remove_prefix(1);
    return found;
  };
  const auto take_digits = [&] {
    const size_t size = token.size();
    while (!token.empty() && token.front() >= '0' && token.front() <= '9') token.remove_prefix(1);
    return token.size() < size;
  };
  take("-");
  if (!take("0") && !take_digits()) return false;
  if (take(".") && !take_digits()) return false;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) return false;
  }
  return token.empty();
}

bool is_literal(std::string_view token) {
  return is_number(token) || token == "true" || token == "false" || token == "Infinity" ||
         token == "-Infinity";
}

// Python and JavaScript write half of a surrogate pair where a text was cut inside an emoji. This
// makes each such escape U+FFFD, and says whether there was one.
bool replace_lone_surrogates(std::string& json) {
  constexpr size_t kEscapeSize = 6;
  const auto is_half = [&](size_t at, std::string_view second_digits) {
    return at + kEscapeSize <= json.size() && json.compare(at, 2, "\\u") == 0 &&
           ascii_lower(json[at + 2]) == 'd' &&
           second_digits.find(ascii_lower(json[at + 3])) != std::string_view::npos;
  };
  bool replaced = false;
  for (size_t at = 0; (at = json.find('\\', at)) != std::string::npos; at += 2) {
    if (is_half(at, "89ab") && is_half(at + kEscapeSize, "cdef")) {
      at += kEscapeSize;
    } else if (is_half(at, "89abcdef")) {
      json.replace(at, kEscapeSize, "\\ufffd");
      replaced = true;
    }
  }
  return replaced;
}

}  // namespace

// simdjson's on-demand interface, unlike its DOM, keeps a number as it was written.
class JsonObject::Walker {
 public:
  std::string parse(std::string_view line, bool gather) {
    if (!line.starts_with('{') && !line.starts_with('[')) {
      size_ = 0;
      return "expected a JSON object; write one on each line";
    }
    gathers_ = gather;
    padded_.reserve(line.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    const std::string problem = walk(line.size());
    return !problem.empty() && replace_lone_surrogates(padded_) ? walk(line.size()) : problem;
  }

  std::span<const Field> fields() const { return std::span(fields_).first(size_); }
  std::span<const std::string_view> keys() const { return keys_; }

 private:
  std::string walk(size_t size) {
    size_ = 0;
    path_.clear();
    parent_size_ = 0;
    keys_.clear();
    try {
      json::document document = parser_.iterate(padded_.data(), size, padded_.size());
      if (padded_.starts_with('{')) {
        walk_object(document.get_object(), 1,
                    [&](json::value value, size_t depth) { walk_field(value, depth); });
      } else {
        path_ = kRootPath;
        walk_list(document.get_array(), 1);
      }
      if (document.current_location().error() == simdjson::SUCCESS) {
        return "there is more after the JSON object; write one on each line";
      }
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::MEMALLOC) throw std::bad_alloc();
      std::string_view cause = error.what();
      return fmt::format("invalid JSON ({}); write one whole object on each line",
                         cause.substr(0, cause.find_first_of(":.")));
    } catch (const Error& error) {
      return error.what();
    }
    return {};
  }

  template <class Visit>
  void walk_object(json::object object, size_t depth, Visit visit) {
    const size_t parent_size = path_.size();
    for (json::field field : object) {
      const std::string_view key = field.unescaped_key();
      if (depth == 1) keys_.push_back(key);
      if (depth > 1) path_ += '.';
      path_ += key.substr(0, kLongestPath - std::min(path_.size(), kLongestPath));
      parent_size_ = parent_size;
      visit(field.value(), depth + 1);
      path_.resize(parent_size);
    }
  }

  void walk_field(json::value value, size_t depth) {
    const char first = first_byte(value, depth);
    if (first == '{') {
      return walk_object(value.get_object(), depth,
                         [&](json::value inner, size_t below) { walk_field(inner, below); });
    }
    if (first == '[') return walk_list(value.get_array(), depth);
    Field& field = add_field(Kind::scalar);
    add_scalar(value, field.values);
    if (field.values.empty()) field.kind = Kind::null;
    field.is_number = first != '"' && !field.values.empty() && is_number(field.values.front());
  }

  void walk_list(json::array list, size_t depth) {
    const size_t index = size_;
    add_field(Kind::list);
    for (json::value item : list) {
      if (gathers_ && depth > 1 && first_byte(item, depth + 1) == '{') {
        gather(item, depth + 1, index + 1);
      } else if (!check_container(item, depth + 1)) {
        add_scalar(item, fields_[index].values);
        continue;
      }
      fields_[index].kind = Kind::nested_list;
    }
  }

  // Adds the scalars in a list's item to the fields from `first` on.
  void gather(json::value value, size_t depth, size_t first) {
    if (first_byte(value, depth) == '{') {
      return walk_object(value.get_object(), depth,
                         [&](json::value inner, size_t below) { gather(inner, below, first); });
    }
    if (check_container(value, depth)) return;
    size_t field = first;
    while (field < size_ && fields_[field].path != path_) ++field;
    if (field == first + kMostGatheredKeys) return;
    add_scalar(value, (field == size_ ? add_field(Kind::gathered) : fields_[field]).values);
  }

  // Validates an object or a list that no field can name. False for anything else.
  bool check_container(json::value value, size_t depth) {
    const auto check = [&](json::value inner) {
      if (!check_container(inner, depth + 1) && !inner.raw_json_token().starts_with('"')) {
        literal(inner);
      }
    };
    const char first = first_byte(value, depth);
    if (first == '{') {
      for (json::field field : value.get_object()) check(field.value());
    } else if (first == '[') {
      for (json::value item : value.get_array()) check(item);
    }
    return first == '{' || first == '[';
  }

  static char first_byte(json::value& value, size_t depth) {
    if (depth > kDeepestJson) {
      throw Error("the JSON is nested deeper than the limit of {} levels", kDeepestJson);
    }
    return *value.raw_json_token().data();
  }

  static std::string_view literal(json::value& value) {
    const std::string_view token = trim(value.raw_json_token());
    if (is_missing(token) || is_literal(token)) return token;
    throw Error("invalid JSON: {} is not a value; put text in double quotes", quote(token));
  }

  static void add_scalar(json::value& value, std::vector<std::string_view>& values) {
    if (value.raw_json_token().starts_with('"')) {
      values.push_back(value.get_string());
    } else if (const std::string_view token = literal(value); !is_missing(token)) {
      values.push_back(token);
    }
  }

  Field& add_field(Kind kind) {
    if (size_ == kMostColumns) throw Error("the object has more than the limit of {} keys", size_);
    if (size_ == fields_.size()) fields_.emplace_back();
    Field& field = fields_[size_++];
    field.path = path_;
    field.parent_size = parent_size_;
    field.kind = kind;
    field.values.clear();
    return field;
  }

  json::parser parser_;
  std::string padded_;
  bool gathers_ = false;
  std::string path_;
  size_t parent_size_ = 0;
  std::vector<std::string_view> keys_;
  std::vector<Field> fields_;  // the first `size_` are in use
  size_t size_ = 0;
};

JsonObject::JsonObject() : walker_(std::make_unique<Walker>()) {}
JsonObject::~JsonObject() = default;

std::string JsonObject::parse(std::string_view line, bool gather) {
  return walker_->parse(trim(line), gather);
}
std::span<const JsonObject::Field> JsonObject::fields() const { return walker_->fields(); }

bool JsonObject::has_key(std::string_view key) const {
  const auto keys = walker_->keys();
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

}  // namespace wordkiln
