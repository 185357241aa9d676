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

}  // namespace

// simdjson's on-demand interface, unlike its DOM, keeps a number as it was written.
class JsonObject::Walker {
 public:
  std::string parse(std::string_view line) {
    size_ = 0;
    path_.clear();
    keys_.clear();
    if (!line.starts_with('{') && !line.starts_with('[')) {
      return "expected a JSON object; write one on each line";
    }
    padded_.reserve(line.size() + simdjson::SIMDJSON_PADDING);
    padded_.assign(line).append(simdjson::SIMDJSON_PADDING, ' ');
    try {
      json::document document = parser_.iterate(padded_.data(), line.size(), padded_.size());
      if (line.starts_with('{')) {
        walk_object(document.get_object(), 1);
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

  std::span<const Field> fields() const { return std::span(fields_).first(size_); }
  std::span<const std::string_view> keys() const { return keys_; }

 private:
  void walk_object(json::object object, size_t depth) {
    const size_t parent_size = path_.size();
    for (json::field field : object) {
      const std::string_view key = field.unescaped_key();
      if (depth == 1) keys_.push_back(key);
      if (depth > 1) path_ += '.';
      path_ += key.substr(0, kLongestPath - std::min(path_.size(), kLongestPath));
      walk_field(field.value(), depth + 1);
      path_.resize(parent_size);
    }
  }

  void walk_field(json::value value, size_t depth) {
    const char first = first_byte(value, depth);
    if (first == '{') return walk_object(value.get_object(), depth);
    if (first == '[') return walk_list(value.get_array(), depth);
    Field& field = add_field(Kind::scalar);
    add_scalar(value, field.values);
    if (field.values.empty()) field.kind = Kind::null;
    field.is_number = first != '"' && !field.values.empty() && is_number(field.values.front());
  }

  void walk_list(json::array list, size_t depth) {
    Field& field = add_field(Kind::list);
    for (json::value item : list) {
      if (!check_container(item, depth + 1)) {
        add_scalar(item, field.values);
      } else {
        field.kind = Kind::nested_list;
      }
    }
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
    field.kind = kind;
    field.values.clear();
    return field;
  }

  json::parser parser_;
  std::string padded_;
  std::string path_;
  std::vector<std::string_view> keys_;
  std::vector<Field> fields_;  // the first `size_` are in use
  size_t size_ = 0;
};

JsonObject::JsonObject() : walker_(std::make_unique<Walker>()) {}
JsonObject::~JsonObject() = default;

std::string JsonObject::parse(std::string_view line) { return walker_->parse(trim(line)); }
std::span<const JsonObject::Field> JsonObject::fields() const { return walker_->fields(); }

bool JsonObject::has_key(std::string_view key) const {
  const auto keys = walker_->keys();
  return std::find(keys.begin(), keys.end(), key) != keys.end();
}

}  // namespace wordkiln
