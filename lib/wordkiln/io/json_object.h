#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// One line of JSON, flattened into fields with paths such as `a.b`.
class JsonObject {
 public:
  enum class Kind { null, scalar, list, nested_list };

  struct Field {
    std::string path;
    Kind kind = Kind::null;
    bool is_number = false;  // a scalar that is valid JSON without quotes
    // Strings without their quotes and escapes; numbers and booleans as written.
    std::vector<std::string_view> values;
  };

  // The path of a line that is a bare list.
  static constexpr std::string_view kRootPath = "tokens";

  JsonObject();
  ~JsonObject();

  // Returns what is wrong with the line, or nothing. The fields last until the next call.
  std::string parse(std::string_view line);
  std::span<const Field> fields() const;
  // Whether the outermost object has this key.
  bool has_key(std::string_view key) const;

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace wordkiln
