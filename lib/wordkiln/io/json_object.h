#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wordkiln {

// One record of JSON, flattened into fields with paths such as `a.b`.
class JsonObject {
 public:
  // A list of objects is a `nested_list`. If asked, each of their keys is then a field too, with
  // the values `gathered` from all of them.
  enum class Kind { null, scalar, list, nested_list, gathered };

  struct Field {
    std::string path;
    size_t parent_size = 0;  // how much of the path is that of the object or list that holds it
    Kind kind = Kind::null;
    bool is_number = false;  // a scalar that is valid JSON without quotes
    // Strings without their quotes and escapes; numbers and booleans as written.
    std::vector<std::string_view> values;
  };

  // The path of a record that is a bare list.
  static constexpr std::string_view kRootPath = "tokens";

  JsonObject();
  ~JsonObject();

  // Returns what is wrong with the line, or nothing. The fields last until the next call.
  std::string parse(std::string_view line, bool gather = false);
  std::span<const Field> fields() const;
  // Whether the outermost object has this key.
  bool has_key(std::string_view key) const;

 private:
  class Walker;
  std::unique_ptr<Walker> walker_;
};

}  // namespace wordkiln
